extends RefCounted
## The real object's outline, and the way that it came from where it was one camera frame earlier.

# Seconds between two camera frames, past which the object may have taken any path.
const _LONGEST_SWING := 0.25

var outline := PackedVector2Array()
var centre := Vector2.ZERO

var _bounds := Rect2()
var _angle := 0.0
var _time := -INF
var _finds := 0
var _shift := Vector2.ZERO
var _turn := 0.0
var _seconds := 1.0


## [param angle] is clockwise. A change in [param finds] is a jump, which hits nothing on its way.
func move(new_outline: PackedVector2Array, angle: float, time: float, finds: int) -> void:
	outline = new_outline
	_bounds = Rect2(outline[0], Vector2.ZERO)
	for point in outline:
		_bounds = _bounds.expand(point)
	var swung := finds == _finds and time > _time and time - _time < _LONGEST_SWING
	_shift = _bounds.get_center() - centre if swung else Vector2.ZERO
	_turn = angle_difference(_angle, angle) if swung else 0.0
	_seconds = time - _time if swung else 1.0
	centre = _bounds.get_center()
	_angle = angle
	_time = time
	_finds = finds


func velocity_at(point: Vector2) -> Vector2:
	return (_shift - (point - centre).orthogonal() * _turn) / _seconds


## Null if a circle is clear of the bat. Otherwise [code]position[/code], the nearest place where it
## would only touch, and [code]normal[/code], which points out of the bat there.
func touch(point: Vector2, radius: float) -> Variant:
	if not _bounds.grow(radius).has_point(point):
		return null
	var nearest := outline[0]
	for i in outline.size():
		var candidate := Geometry2D.get_closest_point_to_segment(point, outline[i - 1], outline[i])
		if point.distance_squared_to(candidate) < point.distance_squared_to(nearest):
			nearest = candidate
	var inside := Geometry2D.is_point_in_polygon(point, outline)
	if not inside and point.distance_to(nearest) >= radius:
		return null
	var normal := point.direction_to(nearest) if inside else nearest.direction_to(point)
	return {"position": nearest + normal * radius, "normal": normal if normal else Vector2.UP}


## As [method touch], for the first contact during the last move, carried along to the move's end.
## The steps are shorter than the radius, so not even a thin bat passes through.
func sweep(point: Vector2, radius: float) -> Variant:
	var travel := _shift.length() + absf(_turn) * _bounds.size.length() / 2
	var steps := ceili(travel / (radius / 2)) + 1
	for step in range(steps, -1, -1):
		var back := float(step) / steps
		var contact: Variant = touch(centre + (point - centre + _shift * back).rotated(_turn * back), radius)
		if contact:
			return contact
	return null
