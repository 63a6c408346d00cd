@tool
class_name ARBridgeCollider3D
extends StaticBody3D
## A solid body around an object's outline, at its depth. A child of an [ARBridgeCamera3D].
##
## It is convex, and passes the object's speed on to what it hits.

const Common := preload("common.gd")

## Empty for the first tracked object.
@export var object_name := ""
## Along the line of sight, which the picture does not show.
@export_range(0.001, 1.0, 0.001, "suffix:m") var thickness := 0.06

var _client: ARBridgeClient
var _shape := CollisionShape3D.new()
var _hull := ConvexPolygonShape3D.new()
var _placed := -1


# With a shape from the start, the editor does not warn that there is none.
func _init() -> void:
	_shape.shape = SphereShape3D.new()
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
	transform = Transform3D(Basis.IDENTITY, object.picture_position)
	var points := PackedVector3Array()
	var half := position.normalized() * thickness / 2
	for pixel in Geometry2D.convex_hull(polygon).slice(1):
		var point := _client.lens.unproject(pixel, -position.z) - position
		points.append_array([point - half, point + half])
	_hull.points = points
	_shape.shape = _hull
	constant_linear_velocity = global_basis * object.picture_velocity
	constant_angular_velocity = global_basis * object.picture_spin


func _get_configuration_warnings() -> PackedStringArray:
	return Common.warnings(self, true)
