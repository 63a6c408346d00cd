@tool
class_name ARBridgeFollower3D
extends Node3D
## Takes an object's pose, in metres. Its parent stands for the camera or, once aligned, the play space.

const Common := preload("common.gd")

## Empty for the first tracked object.
@export var object_name := ""
## Stay on the object in the picture of the parent [ARBridgeCamera3D]. Turn it off when no picture is
## shown: the pose is then extrapolated to each frame, and aligned.
@export var over_picture := true:
	set(value):
		over_picture = value
		update_configuration_warnings()
## Turn with the object.
@export var follow_rotation := true
## Control [member Node3D.visible].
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
	position = object.picture_position if over_picture else object.position
	if follow_rotation:
		quaternion = object.picture_rotation if over_picture else object.rotation


func _get_configuration_warnings() -> PackedStringArray:
	return Common.warnings(self, over_picture)
