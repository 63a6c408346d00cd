@tool
class_name ARBridgeCollider3D
extends StaticBody3D
## A solid body with an object's convex hull, which passes the object's speed and spin on to what it hits.
##
## It is swept from each camera frame to the next, so a fast swing never passes through a [RigidBody3D].
## A soft object, or one with no hull yet, gets a slab around its outline.

## It has struck [param body] at [param point], which was moving at [param velocity]. Both are global.
signal hit(body: RigidBody3D, point: Vector3, velocity: Vector3)

const Common := preload("common.gd")
const Stroke := preload("../physics/stroke.gd")
const Sweep := preload("../physics/sweep_3d.gd")

## Empty for the first tracked object.
@export var object_name := ""
## Stay on the object in the picture of the parent [ARBridgeCamera3D]. Turn it off when no picture is
## shown, as in a headset: the pose is then extrapolated, and aligned.
@export var over_picture := true:
	set(value):
		over_picture = value
		update_configuration_warnings()
## Of the slab, along the line of sight, which the picture does not show.
@export_range(0.001, 1.0, 0.001, "suffix:m") var thickness := 0.06

var _client: ARBridgeClient
var _shape := CollisionShape3D.new()
var _hull := ConvexPolygonShape3D.new()
var _placed := -1
var _stroke := Stroke.new()


# With a shape from the start, the editor does not warn that there is none.
func _init() -> void:
	_shape.shape = SphereShape3D.new()
	_shape.disabled = true
	# Jolt rounds a shape's corners by this, and its usual 4 cm would be most of a real object.
	_hull.margin = 0.001
	add_child(_shape, false, INTERNAL_MODE_FRONT)


func _enter_tree() -> void:
	_client = Common.attach(self, ARBridgeClient.Extra.OUTLINES)


func _physics_process(_delta: float) -> void:
	if not _client or _placed == _client.updates:
		return
	_placed = _client.updates
	var object := Common.in_sight(_client, object_name)
	var corners := _corners(object) if object else PackedVector3Array()
	var time := _client.capture_time + (0.0 if over_picture else _client.extrapolation)
	var seconds := _stroke.advance(object if corners else null, time, _client.alignment)
	_shape.disabled = corners.is_empty()
	if _shape.disabled:
		return
	if corners != _hull.points:
		_hull.points = corners
		_shape.shape = _hull
	var parent := get_parent_node_3d().global_transform if get_parent_node_3d() else Transform3D.IDENTITY
	var pose := (
		Transform3D(Basis(object.picture_rotation), object.picture_position) if over_picture else object.transform
	)
	var hits := Sweep.new(self, global_transform, parent * pose, seconds).strike(_hull) if seconds else []
	transform = pose
	constant_linear_velocity = parent.basis * (object.picture_velocity if over_picture else object.velocity)
	var spin := object.picture_spin if over_picture else object.angular_velocity
	constant_angular_velocity = parent.basis.orthonormalized() * spin
	for each: Array in hits:
		hit.emit(each[0], each[1], each[2])


func _get_configuration_warnings() -> PackedStringArray:
	return Common.warnings(self, over_picture)


# In the object's own frame.
func _corners(object: ARBridgeObject) -> PackedVector3Array:
	var corners := object.picture_geometry.hull if Common.rigid_shape(object) else _slab(object)
	var unmirror := not over_picture and _client.alignment and _client.alignment.unmirror
	return Transform3D.FLIP_X * corners if unmirror else corners


func _slab(object: ARBridgeObject) -> PackedVector3Array:
	var polygon := Common.solid(object.outline)
	var middle := object.picture_position
	var half := middle.normalized() * thickness / 2
	var corners := PackedVector3Array()
	for pixel in Geometry2D.convex_hull(polygon).slice(1) if polygon else polygon:
		var point := _client.lens.unproject(pixel, -middle.z) - middle
		corners.append_array([point - half, point + half])
	return Transform3D(Basis(object.picture_rotation.inverse())) * corners
