extends RefCounted
## One move of a collider, in 2-D. Godot's bodies jump from place to place, so this strikes what lay between.

const Stroke := preload("stroke.gd")

const _MOST_BODIES := 256

var _collider: StaticBody2D
var _start: Transform2D
var _end: Transform2D
var _seconds: float
var _turn: float


func _init(collider: StaticBody2D, start: Transform2D, end: Transform2D, seconds: float) -> void:
	_collider = collider
	_start = start
	_end = end
	_seconds = seconds
	_turn = angle_difference(start.get_rotation(), end.get_rotation())


## Returns the body, the point and the collider's velocity there, for each body that was struck.
func strike(polygon: PackedVector2Array) -> Array:
	var reach := 1e-4
	for point in polygon:
		reach = maxf(reach, point.length())
	var shift := _end.origin - _start.origin
	var space := _collider.get_world_2d().direct_space_state
	var query := PhysicsShapeQueryParameters2D.new()
	var around := CircleShape2D.new()
	around.radius = 1.1 * (reach + shift.length() / 2)
	query.shape = around
	query.transform = Transform2D(0.0, _start.origin + shift / 2)
	query.collision_mask = _collider.collision_mask
	var waiting := {}
	for found in space.intersect_shape(query, _MOST_BODIES):
		if _is_movable(found.collider):
			waiting[found.rid] = found.collider
		else:
			query.exclude += [found.rid]

	var travel := shift.length() + absf(_turn) * reach
	var steps := Stroke.steps(travel, reach)
	var hits := []
	# Grown by half a step, the shapes of one step and the next leave no gap, however small the body.
	query.margin = travel / steps / 2
	var shapes := _collider.get_shape_owners()[0]
	for step in steps + 1:
		if waiting.is_empty():
			break
		query.transform = _start.interpolate_with(_end, float(step) / steps)
		for part in _collider.shape_owner_get_shape_count(shapes):
			query.shape = _collider.shape_owner_get_shape(shapes, part)
			var contact := space.get_rest_info(query)
			while contact:
				query.exclude += [contact.rid]
				if contact.rid in waiting:
					hits += _push(waiting[contact.rid], contact.point, -contact.normal, query.transform)
					waiting.erase(contact.rid)
				contact = space.get_rest_info(query)
	return hits


func _is_movable(body: Object) -> bool:
	if body is not RigidBody2D or body.freeze or not body.collision_mask & _collider.collision_layer:
		return false
	return _collider not in body.get_collision_exceptions() and body not in _collider.get_collision_exceptions()


# A collision with a body of endless mass. The normal points into `body`.
func _push(body: RigidBody2D, point: Vector2, normal: Vector2, pose: Transform2D) -> Array:
	var velocity := (_end.origin - _start.origin - (point - pose.origin).orthogonal() * _turn) / _seconds
	var state := PhysicsServer2D.body_get_direct_state(body.get_rid())
	var offset := point - state.transform.origin
	var closing := (velocity - state.get_velocity_at_local_position(offset)).dot(normal)
	var lever := (offset - state.center_of_mass).cross(normal)
	var inverse_mass := state.inverse_mass + lever * lever * state.inverse_inertia
	# The rest of the move takes the body along, or it would be left behind the collider.
	var rest := (_end * (pose.affine_inverse() * point) - point).dot(normal)
	if closing > 0.0:
		var bounce := Stroke.restitution(_collider.physics_material_override, body.physics_material_override)
		body.sleeping = false
		body.apply_impulse(normal * (1.0 + bounce) * closing / inverse_mass, offset)
	if rest > 0.0:
		body.move_and_collide(normal * rest)
	return [[body, point, velocity]] if closing > 0.0 and velocity.dot(normal) > 0.0 else []
