extends RefCounted
## The part of MessagePack that the protocol uses: no extension types, and only strings as keys.

const MAX_NESTING := 8
const MAX_ITEMS := 4096
## In all the maps and arrays of one message. It bounds the time and memory that a message can cost.
const MAX_VALUES := 16384

## Why the last [method decode] or [method encode] failed; empty if it did not.
var error := ""

var _bytes: PackedByteArray
var _size: int
var _at: int
var _budget: int
var _stream := StreamPeerBuffer.new()


func _init() -> void:
	_stream.big_endian = true


## The one value in [param bytes], or null with [member error] set.
func decode(bytes: PackedByteArray) -> Variant:
	_begin(bytes)
	var value: Variant = _read(0)
	if _at < _size:
		_fail("has bytes after its end")
	return null if error else value


## Vectors and rectangles become arrays of numbers. Empty, with [member error] set, on failure.
func encode(value: Variant) -> PackedByteArray:
	error = ""
	_stream.clear()
	_write(value, 0)
	return PackedByteArray() if error else _stream.data_array


func _begin(bytes: PackedByteArray) -> void:
	error = ""
	_bytes = bytes
	_stream.data_array = bytes
	_size = bytes.size()
	_at = 0
	_budget = MAX_VALUES


# The tags of a state, the commonest first. Short strings and floats are read in place, since calls are dear.
func _read(depth: int) -> Variant:
	if _at >= _size:
		return _fail("is cut short")
	var tag := _bytes[_at]
	_at += 1
	if tag >= 0xA0 and tag < 0xC0:
		var start := _at
		_at += tag - 0xA0
		return _bytes.slice(start, _at).get_string_from_utf8() if _at <= _size else _fail("is cut short")
	if tag < 0x80:
		return tag
	if tag == 0xCB:
		_stream.seek(_at)
		_at += 8
		return _stream.get_double() if _at <= _size else _fail("is cut short")
	if tag < 0x90:
		return _read_map(tag - 0x80, depth)
	if tag < 0xA0:
		return _read_array(tag - 0x90, depth)
	if tag == 0xC2 or tag == 0xC3:
		return tag == 0xC3
	if tag >= 0xCC and tag <= 0xCF:
		return _read_unsigned(1 << (tag - 0xCC))
	if tag >= 0xC4 and tag <= 0xC6:
		return _take(_read_unsigned(1 << (tag - 0xC4)))
	return _read_rare(tag, depth)


func _read_rare(tag: int, depth: int) -> Variant:
	if tag >= 0xE0:
		return tag - 0x100
	match tag:
		0xC0:
			return null
		0xCA:
			return PackedInt32Array([_read_unsigned(4)]).to_byte_array().decode_float(0)
		0xD0, 0xD1, 0xD2, 0xD3:
			var width := 1 << (tag - 0xD0)
			var number := _read_unsigned(width)
			return number - (1 << 8 * width) if width < 8 and number >> (8 * width - 1) else number
		0xD9, 0xDA, 0xDB:
			return _take(_read_unsigned(1 << (tag - 0xD9))).get_string_from_utf8()
		0xDC, 0xDD:
			return _read_array(_read_unsigned(2 << (tag - 0xDC)), depth)
		0xDE, 0xDF:
			return _read_map(_read_unsigned(2 << (tag - 0xDE)), depth)
	return _fail("has a type that the protocol does not use")


func _read_unsigned(width: int) -> int:
	if _at + width > _size:
		_fail("is cut short")
		return 0
	_stream.seek(_at)
	_at += width
	if width <= 2:
		return _stream.get_u8() if width == 1 else _stream.get_u16()
	return _stream.get_u32() if width == 4 else _stream.get_64()


func _take(length: int) -> PackedByteArray:
	if _at + length > _size:
		_fail("is cut short")
		return PackedByteArray()
	_at += length
	return _bytes.slice(_at - length, _at)


func _read_array(count: int, depth: int) -> Array:
	var array := []
	if _admits(count, depth):
		for i in count:
			array.append(_read(depth + 1))
	return array


func _read_map(count: int, depth: int) -> Dictionary:
	var map := {}
	if _admits(count, depth):
		for i in count:
			var key: Variant = _read(depth + 1)
			if typeof(key) != TYPE_STRING:
				_fail("has a key that is not text")
				break
			map[key] = _read(depth + 1)
	return map


func _admits(count: int, depth: int) -> bool:
	_budget -= count
	if depth >= MAX_NESTING:
		_fail("is nested more than %d deep" % MAX_NESTING)
	elif count > MAX_ITEMS or _budget < 0:
		_fail("has too many items")
	return error.is_empty()


# Skipping to the end makes every read that is still under way fail at once.
func _fail(reason: String) -> Variant:
	if error.is_empty():
		error = "the message " + reason
	_at = _size
	return null


func _write(value: Variant, depth: int) -> void:
	if depth > MAX_NESTING:
		_fail("is nested more than %d deep" % MAX_NESTING)
	if error:
		return
	match typeof(value):
		TYPE_STRING, TYPE_STRING_NAME:
			var text := str(value).to_utf8_buffer()
			_write_length(text.size(), 0xA0, 32, 0xDB)
			_stream.put_data(text)
		TYPE_INT:
			if value >= 0 and value < 0x80:
				_stream.put_u8(value)
			else:
				_stream.put_u8(0xD3)
				_stream.put_64(value)
		TYPE_FLOAT:
			_stream.put_u8(0xCB)
			_stream.put_double(value)
		TYPE_DICTIONARY:
			_write_length(value.size(), 0x80, 16, 0xDF)
			for key: Variant in value:
				_write(str(key), depth + 1)
				_write(value[key], depth + 1)
		TYPE_NIL:
			_stream.put_u8(0xC0)
		TYPE_BOOL:
			_stream.put_u8(0xC3 if value else 0xC2)
		TYPE_ARRAY, TYPE_PACKED_STRING_ARRAY, TYPE_PACKED_FLOAT32_ARRAY, TYPE_PACKED_FLOAT64_ARRAY:
			_write_length(value.size(), 0x90, 16, 0xDD)
			for item: Variant in value:
				_write(item, depth + 1)
		TYPE_VECTOR2, TYPE_VECTOR2I:
			_write([value.x, value.y], depth)
		TYPE_VECTOR3, TYPE_VECTOR3I:
			_write([value.x, value.y, value.z], depth)
		TYPE_RECT2, TYPE_RECT2I:
			_write([value.position.x, value.position.y, value.size.x, value.size.y], depth)
		_:
			_fail("cannot hold a value of type " + type_string(typeof(value)))


func _write_length(length: int, short_tag: int, short_limit: int, long_tag: int) -> void:
	if length < short_limit:
		_stream.put_u8(short_tag + length)
	else:
		_stream.put_u8(long_tag)
		_stream.put_u32(length)
