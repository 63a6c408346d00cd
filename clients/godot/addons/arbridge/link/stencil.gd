extends "msgpack.gd"
## Reads only what has changed in a map. Most bytes of a state repeat the last, and comparing beats decoding.

var _keys: PackedStringArray
# The bytes before the value of each key, and those after the last.
var _before: Array[PackedByteArray] = []
var _after: PackedByteArray


## Remembers all but the values of [param keys] in [param bytes], a map that [method decode] has accepted.
func cut(bytes: PackedByteArray, keys: PackedStringArray) -> void:
	_begin(bytes)
	_keys.clear()
	_before.clear()
	_at = {0xDE: 3, 0xDF: 5}.get(bytes[0], 1)
	var start := 0
	while _at < _size:
		var key: String = _read(1)
		var value_at := _at
		_read(1)
		if key in keys:
			_keys.append(key)
			_before.append(bytes.slice(start, value_at))
			start = _at
	_after = bytes.slice(start)


## The values of those keys in [param bytes]. Empty if it differs in anything else, or is malformed.
func changes(bytes: PackedByteArray) -> Dictionary:
	_begin(bytes)
	var values := {}
	for i in _keys.size():
		var start := _at
		_at += _before[i].size()
		if _at > _size or bytes.slice(start, _at) != _before[i]:
			return {}
		values[_keys[i]] = _read(1)
	return values if error.is_empty() and bytes.slice(_at) == _after else {}
