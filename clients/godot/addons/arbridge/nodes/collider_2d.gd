@tool
class_name ARBridgeCollider2D
extends StaticBody2D
## A solid body with an object's outline, which passes the object's speed on to what it hits.
##
## It is swept from each camera frame to the next, so a fast swing never passes through a [RigidBody2D].

## It has struck [param body] at [param point], which was moving at [param velocity]. Both are global.
signal hit(body: RigidBody2D, point: Vector2, velocity: Vector2)

const Common := preload("common.gd")
const Stroke := preload("../physics/stroke.gd")
const Sweep := preload("../physics/sweep_2d.gd")

## Empty for the first tracked object.
@export var object_name := ""

var _client: ARBridgeClient
var _shape := CollisionPolygon2D.new()
var _placed := -1
var _stroke := Stroke.new()
var _in_picture := Transform2D.IDENTITY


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
	var seconds := _stroke.advance(object if polygon else null, _client.capture_time)
	if _shape.disabled:
		return
	var from_picture := _client.global_from_picture(self)
	var start := (from_picture * _in_picture).orthonormalized()
	_in_picture = Transform2D(-object.angle, object.box.get_center())
	var end := (from_picture * _in_picture).orthonormalized()
	_shape.polygon = end.affine_inverse() * from_picture * polygon
	var hits := Sweep.new(self, start, end, seconds).strike(_shape.polygon) if seconds else []
	global_transform = end
	var speed := _client.lens.project_velocity(object.picture_position, object.picture_velocity)
	constant_linear_velocity = from_picture.basis_xform(speed)
	constant_angular_velocity = -object.picture_spin.z
	for each: Array in hits:
		hit.emit(each[0], each[1], each[2])


func _get_configuration_warnings() -> PackedStringArray:
	return Common.warnings(self)
