extends RefCounted
## One move of a collider, in 3-D. Godot's bodies jump from place to place, so this strikes what lay between.

const Stroke := preload("stroke.gd")

const _MOST_BODIES := 256

var _collider: StaticBody3D
var _start: Transform3D
var _end: Transform3D
var _seconds: float
var _turn := Vector3.ZERO


func _init(collider: StaticBody3D, start: Transform3D, end: Transform3D, seconds: float) -> void:
	_collider = collider
	_start = start
	_end = end
	_seconds = seconds
	var turn := end.basis.get_rotation_quaternion() * start.basis.get_rotation_quaternion().inverse()
	var axis := Vector3(turn.x, turn.y, turn.z) * (-1 if turn.w < 0 else 1)
	_turn = axis.normalized() * 2 * atan2(axis.length(), absf(turn.w))


## Returns the body, the point and the collider's velocity there, for each body that was struck.
func strike(shape: ConvexPolygonShape3D) -> Array:
	var reach := 1e-4
	for point in shape.points:
		reach = maxf(reach, (_end.basis * point).length())
	var shift := _end.origin - _start.origin
	var space := _collider.get_world_3d().direct_space_state
	var query := PhysicsShapeQueryParameters3D.new()
	var around := SphereShape3D.new()
	around.radius = 1.1 * (reach + shift.length() / 2)
	query.shape = around
	query.transform = Transform3D(Basis.IDENTITY, _start.origin + shift / 2)
	query.collision_mask = _collider.collision_mask
	var waiting := {}
	for found in space.intersect_shape(query, _MOST_BODIES):
		if _is_movable(found.collider):
			waiting[found.rid] = found.collider
		else:
			query.exclude += [found.rid]

	var travel := shift.length() + _turn.length() * reach
	var steps := Stroke.steps(travel, reach)
	var hits := []
	query.shape = shape
	# Grown by half a step, the shapes of one step and the next leave no gap, however small the body.
	query.margin = travel / steps / 2
	for step in steps + 1:
		if waiting.is_empty():
			break
		query.transform = _start.interpolate_with(_end, float(step) / steps)
		var contact := space.get_rest_info(query)
		while contact:
			query.exclude += [contact.rid]
			if contact.rid in waiting:
				hits += _push(waiting[contact.rid], contact.point, -contact.normal, query.transform)
				waiting.erase(contact.rid)
			contact = space.get_rest_info(query)
	return hits


func _is_movable(body: Object) -> bool:
	if body is not RigidBody3D or body.freeze or not body.collision_mask & _collider.collision_layer:
		return false
	return _collider not in body.get_collision_exceptions() and body not in _collider.get_collision_exceptions()


# A collision with a body of endless mass. The normal points into `body`.
func _push(body: RigidBody3D, point: Vector3, normal: Vector3, pose: Transform3D) -> Array:
	var velocity := (_end.origin - _start.origin + _turn.cross(point - pose.origin)) / _seconds
	var state := PhysicsServer3D.body_get_direct_state(body.get_rid())
	var offset := point - state.transform.origin
	var closing := (velocity - state.get_velocity_at_local_position(offset)).dot(normal)
	var lever := (offset - state.center_of_mass).cross(normal)
	var inverse_mass := state.inverse_mass + lever.dot(state.inverse_inertia_tensor * lever)
	# The rest of the move takes the body along, or it would be left behind the collider.
	var rest := (_end * (pose.affine_inverse() * point) - point).dot(normal)
	if closing > 0.0:
		var bounce := Stroke.restitution(_collider.physics_material_override, body.physics_material_override)
		body.sleeping = false
		body.apply_impulse(normal * (1.0 + bounce) * closing / inverse_mass, offset)
	if rest > 0.0:
		body.move_and_collide(normal * rest)
	return [[body, point, velocity]] if closing > 0.0 and velocity.dot(normal) > 0.0 else []
