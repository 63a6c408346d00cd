@tool
class_name ARBridgeFollower2D
extends Node2D
## Moves to where an object is on the screen.

const Common := preload("common.gd")

## Empty for the first tracked object.
@export var object_name := ""
## Stay on the object in the camera picture. Turn it off when no picture is shown: the pose is then
## filtered, and extrapolated to each frame.
@export var over_picture := true
## Turn with the object.
@export var follow_rotation := true
## Control [member CanvasItem.visible].
@export var hide_when_lost := true

var _client: ARBridgeClient


func _enter_tree() -> void:
	_client = Common.attach(self)


func _process(_delta: float) -> void:
	var object := Common.in_sight(_client, object_name)
	if _client and hide_when_lost:
		visible = object != null
	if not object:
		return
	var pixel := object.box.get_center()
	var angle := object.angle
	if not over_picture:
		var seconds := _client.extrapolation
		pixel = _client.lens.project(object.picture_position + object.picture_velocity * seconds)
		angle += object.picture_spin.z * seconds
	var from_picture := _client.global_from_picture(self)
	global_position = from_picture * pixel
	if follow_rotation:
		global_rotation = from_picture.get_rotation() - angle


func _get_configuration_warnings() -> PackedStringArray:
	return Common.warnings(self)
