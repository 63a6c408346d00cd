extends RefCounted
## Reads camera pictures from the server's ring in shared memory.

const _SLOTS := 3
const _STAMPS_AT := 32
const _PIXELS_AT := 64

var path: String
## False if the file cannot be opened, or is not a ring of pictures of the expected size.
var usable := false

var _file: FileAccess
var _size: Vector2i


func _init(ring_path: String, size: Vector2i) -> void:
	path = ring_path
	_size = size
	_file = FileAccess.open(path, FileAccess.READ)
	if _file and _file.get_length() >= _PIXELS_AT + _SLOTS * size.x * size.y * 4:
		var head := PackedInt32Array([1, size.x, size.y, _SLOTS]).to_byte_array()
		usable = _file.get_buffer(20) == "ARBR".to_ascii_buffer() + head


## The picture of state [param sequence], or null if it has been overwritten.
func read(slot: int, sequence: int) -> Image:
	if slot < 0 or slot >= _SLOTS or _stamp(slot) != sequence:
		return null
	var length := _size.x * _size.y * 4
	_seek(_PIXELS_AT + slot * length)
	var pixels := _file.get_buffer(length)
	if pixels.size() != length or _stamp(slot) != sequence:
		return null
	return Image.create_from_data(_size.x, _size.y, false, Image.FORMAT_RGBA8, pixels)


func _stamp(slot: int) -> int:
	_seek(_STAMPS_AT + 8 * slot)
	return _file.get_64()


# Otherwise the C library would serve bytes that it buffered at an earlier read. Flushing drops them
# in glibc, and seeking to the end does in Microsoft's UCRT.
func _seek(position: int) -> void:
	_file.flush()
	_file.seek_end()
	_file.seek(position)
