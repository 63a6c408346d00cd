@tool
class_name ARBridgeFollower3D
extends Node3D
## Takes an object's pose, in metres. Its parent stands for the camera or, once aligned, the play space.

## The part of the object that it sits on. [constant BOX] is the middle of the box that holds the object, with y
## along the long axis. At [constant GRIP] and [constant TIP], −z is the way that the object points.
enum Anchor { ORIGIN, BOX, GRIP, TIP }

const Common := preload("common.gd")

# Metres. A transform with no thickness has no inverse.
const _LEAST_SIZE := 1e-3

## Empty for the first tracked object.
@export var object_name := ""
## Stay on the object in the picture of the parent [ARBridgeCamera3D]. Turn it off when no picture is
## shown: the pose is then extrapolated to each frame, and aligned.
@export var over_picture := true:
	set(value):
		over_picture = value
		update_configuration_warnings()
## Where on the object it sits.
@export var anchor := Anchor.ORIGIN
## Scale it so that one unit is the object's size: each side of the box, or from grip to tip.
@export var real_size := false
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
	var place := object.picture_position if over_picture else object.position
	var turn := object.picture_rotation if over_picture else object.rotation
	var shape := object.picture_geometry if over_picture else object.geometry
	var size := Vector3.ONE * object.size
	if shape and anchor == Anchor.BOX:
		place += turn * shape.centre
		turn *= shape.orientation
		size = shape.extents
	elif shape and anchor != Anchor.ORIGIN:
		place += turn * (shape.grip if anchor == Anchor.GRIP else shape.tip)
		turn *= shape.aim_basis.get_rotation_quaternion()
		if shape.grip != shape.tip:
			size = Vector3.ONE * shape.grip.distance_to(shape.tip)
	position = place
	if follow_rotation:
		quaternion = turn
	if real_size:
		scale = size.maxf(_LEAST_SIZE)


func _get_configuration_warnings() -> PackedStringArray:
	return Common.warnings(self, over_picture)
