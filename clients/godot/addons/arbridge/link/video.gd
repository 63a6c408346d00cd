extends RefCounted
## The camera picture: from the ring if that can be read, and otherwise from JPEG.

const Ring := preload("ring.gd")
const State := preload("state.gd")

## What to ask the server for: [code]"ring"[/code] or [code]"jpeg"[/code].
var transport := "ring"
## The newest picture, or null.
var image: Image
## Always the same texture, showing [member image].
var texture := ImageTexture.new()

var _ring: Ring
var _run := 0
var _size := Vector2i.ZERO
var _explained := false


## Shows the state's picture, if it has one that is whole.
func update(state: State) -> void:
	var size := Vector2i(state.lens[0], state.lens[1])
	if state.run != _run or size != _size:
		_run = state.run
		_size = size
		transport = "ring"
	var picture := _picture(state.video, state.sequence)
	if not picture:
		return
	if image and image.get_size() == picture.get_size() and image.get_format() == picture.get_format():
		texture.update(picture)
	else:
		texture.set_image(picture)
	image = picture


## Lets go of the ring, so that its memory can be freed, and of the picture.
func close() -> void:
	_ring = null
	image = null


## The size that a JPEG declares, or zero. A few bytes can declare gigabytes, so this is read first.
static func jpeg_size(jpeg: PackedByteArray) -> Vector2i:
	var at := 2
	for segment in 64:
		if at + 9 > jpeg.size() or jpeg[at] != 0xFF:
			break
		if jpeg[at + 1] & 0xF0 == 0xC0 and jpeg[at + 1] != 0xC4:
			return Vector2i(jpeg[at + 7] << 8 | jpeg[at + 8], jpeg[at + 5] << 8 | jpeg[at + 6])
		at += 2 + (jpeg[at + 2] << 8 | jpeg[at + 3])
	return Vector2i.ZERO


func _explain_jpeg(cause: String) -> void:
	if not _explained:
		_explained = true
		push_warning("ARBridge: pictures come as JPEG, which costs more, because %s." % cause)


func _picture(video: Dictionary, sequence: int) -> Image:
	if video.get("ring") is String and video.get("slot") is int:
		if not _ring or _ring.path != video.ring:
			_ring = Ring.new(video.ring, _size)
		if _ring.usable:
			return _ring.read(video.slot, sequence)
		_ring = null
		transport = "jpeg"
		_explain_jpeg("the shared memory at %s cannot be read" % video.ring)
	elif video.get("jpeg") is PackedByteArray and jpeg_size(video.jpeg) == _size:
		_explain_jpeg("the server could not make shared memory")
		var decoded := Image.new()
		if decoded.load_jpg_from_buffer(video.jpeg) == OK:
			return decoded
	return null
