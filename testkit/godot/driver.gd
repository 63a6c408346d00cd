extends SceneTree
## Runs the bodies of functions that a test sends, one a line as JSON, and answers with what they return.

const TEMPLATE := """extends "%s"
func run(given):
%s
"""

## For what a test keeps from one call to the next.
var kept := {}
## The autoload's signals so far, as text.
var events: Array[String] = []

var _link := StreamPeerTCP.new()
var _pending := PackedByteArray()


func _initialize() -> void:
	var bridge := root.get_node("ARBridge")
	bridge.connected_to_server.connect(func(): events.append("connected"))
	bridge.disconnected.connect(func(): events.append("disconnected"))
	bridge.object_found.connect(func(object): events.append("found " + object.name))
	bridge.object_lost.connect(func(object): events.append("lost " + object.name))
	bridge.button_pressed.connect(func(object, button): events.append("%s +%s" % [object.name, button]))
	bridge.button_released.connect(func(object, button): events.append("%s -%s" % [object.name, button]))
	_link.connect_to_host("127.0.0.1", int(OS.get_environment("DRIVER_PORT")))
	_serve()


func _serve() -> void:
	while _link.get_status() in [StreamPeerTCP.STATUS_CONNECTING, StreamPeerTCP.STATUS_CONNECTED]:
		await process_frame
		_link.poll()
		if _link.get_status() == StreamPeerTCP.STATUS_CONNECTED and _link.get_available_bytes() > 0:
			_pending += _link.get_data(_link.get_available_bytes())[1]
		if _pending and _pending[-1] == 10:
			var request: Dictionary = JSON.parse_string(_pending.get_string_from_utf8())
			_pending.clear()
			var script := GDScript.new()
			script.source_code = TEMPLATE % [request.base, request.body]
			var result = null
			if script.reload() == OK:
				var snippet = script.new()
				result = await snippet.run(request.given)
			_link.put_data((JSON.stringify(plain(result), "", false, true) + "\n").to_utf8_buffer())
	quit()


static func plain(value):
	var result = value
	match typeof(value):
		TYPE_VECTOR2, TYPE_VECTOR2I:
			result = [value.x, value.y]
		TYPE_VECTOR3:
			result = [value.x, value.y, value.z]
		TYPE_QUATERNION:
			result = [value.x, value.y, value.z, value.w]
		TYPE_RECT2:
			result = plain(value.position) + plain(value.size)
		TYPE_OBJECT:
			result = str(value) if value else null
		TYPE_PACKED_BYTE_ARRAY:
			result = value.hex_encode()
		TYPE_ARRAY, TYPE_PACKED_VECTOR2_ARRAY:
			result = []
			for item in value:
				result.append(plain(item))
		TYPE_DICTIONARY:
			result = {}
			for key in value:
				result[key] = plain(value[key])
	return result
