@tool
class_name ARBridgeCollider2D
extends StaticBody2D
## A solid body with an object's outline, which passes the object's speed on to what it hits.
##
## It moves once for each camera frame, so a fast swing can pass a small body. The sample game shows
## how to sweep the outline instead.

const Common := preload("common.gd")

## Empty for the first tracked object.
@export var object_name := ""

var _client: ARBridgeClient
var _shape := CollisionPolygon2D.new()
var _placed := -1


# With a shape from the start, the editor does not warn that there is none.
func _init() -> void:
	_shape.polygon = [Vector2(-16, 16), Vector2(0, -16), Vector2(16, 16)]
	_shape.disabled = true
	add_child(_shape, false, INTERNAL_MODE_FRONT)


func _enter_tree() -> void:
	_client = Common.attach(self, ARBridgeClient.Extra.OUTLINES)


func _physics_process(_delta: float) -> void:
	if not _client or _placed == _client.updates:
		return
	_placed = _client.updates
	var object := Common.in_sight(_client, object_name)
	var polygon := Common.solid(object.outline) if object else PackedVector2Array()
	_shape.disabled = polygon.is_empty()
	if _shape.disabled:
		return
	var from_picture := _client.global_from_picture(self)
	global_transform = Transform2D(0.0, from_picture * object.box.get_center())
	_shape.polygon = global_transform.affine_inverse() * from_picture * polygon
	var speed := _client.lens.project_velocity(object.picture_position, object.picture_velocity)
	constant_linear_velocity = from_picture.basis_xform(speed)
	constant_angular_velocity = -object.picture_spin.z


func _get_configuration_warnings() -> PackedStringArray:
	return Common.warnings(self)
