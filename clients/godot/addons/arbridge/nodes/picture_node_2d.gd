@tool
extends Node2D
## A node that lies on the camera picture: its local coordinates, and its children's, are pixels of it.

const Common := preload("common.gd")

var _client: ARBridgeClient
var _drawn := -1


func _enter_tree() -> void:
	_client = Common.attach(self, _extras())


func _process(_delta: float) -> void:
	if not _client:
		return
	global_transform = _client.global_from_picture(self)
	if _drawn != _client.updates:
		_drawn = _client.updates
		queue_redraw()


func _get_configuration_warnings() -> PackedStringArray:
	return Common.warnings(self)


func _extras() -> int:
	return 0
