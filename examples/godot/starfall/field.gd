extends RefCounted
## One game: stars, lanterns and the score. It knows nothing of cameras, pictures or sound.

signal batted(star: Star)
## [param kind] is [code]""[/code], [code]"SMASH"[/code] or [code]"CHAIN"[/code].
signal popped(lantern: Lantern, points: int, kind: String)
signal missed(star: Star)
signal levelled
signal nova_fired(centre: Vector2)

const Bat := preload("bat.gd")
const Rules := preload("rules.gd")

const _MARGIN := 80.0

var width := 1280.0
var bats: Array[Bat] = []
var stars: Array[Star] = []
var lanterns: Array[Lantern] = []
var score := 0
var lives := Rules.LIVES
var level := 1
var streak := 0
## The nova is ready at [constant Rules.NOVA_POPS].
var charge := Rules.NOVA_POPS
var random: RandomNumberGenerator

var _pops := 0
var _next_drop := 0.5


class Star:
	var position: Vector2
	var velocity := Vector2.ZERO
	## Batted, and so able to pop a lantern.
	var lit := false
	## Seconds until it drops.
	var wait := 0.0
	var since_batted := INF
	## Seconds until it burns out, once a bat at rest has stopped it.
	var burn := INF
	var trail := PackedVector2Array()


class Lantern:
	var position: Vector2
	var radius: float
	var heading: float
	var look: int
	## Seconds since it appeared; negative until it has.
	var age: float
	## Seconds until a neighbour's burst sets it off.
	var fuse := INF


func _init(field_width: float, generator := RandomNumberGenerator.new()) -> void:
	width = field_width
	random = generator
	for i in Rules.LANTERNS:
		lanterns.append(_new_lantern(0.15 * i, i))


func step(delta: float) -> void:
	drift(delta)
	_next_drop -= delta
	if stars.is_empty():
		_next_drop = minf(_next_drop, 0.3)
	if _next_drop <= 0.0 and stars.size() < Rules.most_stars(level) and bats:
		_next_drop = Rules.drop_interval(level)
		_drop()
	for star: Star in stars.duplicate():
		star.wait -= delta
		if star.wait <= 0.0:
			_fly(star, delta)
	for lantern: Lantern in lanterns.duplicate():
		lantern.fuse -= delta
		if lantern.fuse <= 0.0:
			_pop(lantern, "CHAIN")


## Moves only the lanterns, as between games.
func drift(delta: float) -> void:
	for lantern in lanterns:
		lantern.age += delta
		lantern.position.x += lantern.heading * Rules.lantern_speed(level) * delta
		if absf(lantern.position.x - width / 2) > width / 2 - _MARGIN:
			lantern.heading = signf(width / 2 - lantern.position.x)


## Strikes the stars that [param bat] met in its last move.
func swing(bat: Bat) -> void:
	for star in stars:
		if star.wait <= 0.0:
			_strike(star, bat, bat.sweep(star.position, Rules.STAR_RADIUS))


## If it is charged and a star is falling, sends every star at its nearest lantern.
func nova(centre: Vector2) -> void:
	var flying := stars.filter(func(star: Star) -> bool: return star.wait <= 0.0)
	if charge < Rules.NOVA_POPS or flying.is_empty():
		return
	charge = 0
	for star: Star in flying:
		var target := _best_lantern(func(at: Vector2) -> float: return star.position.distance_to(at), INF)
		star.lit = true
		star.burn = INF
		star.velocity = Rules.NOVA_SPEED * (star.position.direction_to(target.position) if target else Vector2.UP)
	nova_fired.emit(centre)


func _drop() -> void:
	var spread := Rules.drop_spread(level)
	var x := bats[random.randi() % bats.size()].centre.x + random.randf_range(-spread, spread)
	var star := Star.new()
	star.position = Vector2(clampf(x, _MARGIN, width - _MARGIN), Rules.STAR_RADIUS)
	star.wait = Rules.WARNING
	stars.append(star)


func _fly(star: Star, delta: float) -> void:
	star.since_batted += delta
	star.burn -= delta
	star.trail.append(star.position)
	star.trail = star.trail.slice(-18)
	if not star.lit:
		_home(star, delta)
	var steps := ceili(Rules.TOP_SPEED * delta / (Rules.STAR_RADIUS / 2))
	for i in steps:
		star.velocity = (star.velocity + Vector2(0, Rules.GRAVITY * delta / steps)).limit_length(Rules.TOP_SPEED)
		star.position += star.velocity * delta / steps
		_bounce_off_walls(star)
		for bat in bats:
			_strike(star, bat, bat.touch(star.position, Rules.STAR_RADIUS))
		if star.lit and _is_spent_on_lantern(star):
			stars.erase(star)
			return
	if star.position.y > Rules.HEIGHT + Rules.STAR_RADIUS or star.burn <= 0.0:
		stars.erase(star)
		lives = maxi(lives - 1, 0)
		streak = 0
		missed.emit(star)


func _home(star: Star, delta: float) -> void:
	var gap := INF
	for bat in bats:
		if bat.centre.y > star.position.y and absf(bat.centre.x - star.position.x) < absf(gap):
			gap = bat.centre.x - star.position.x
	var limit := Rules.homing_speed(level) if gap < INF else 0.0
	star.velocity.x = move_toward(star.velocity.x, clampf(5.0 * gap, -limit, limit), 900.0 * delta)


func _bounce_off_walls(star: Star) -> void:
	var corner := Vector2.ONE * Rules.STAR_RADIUS
	var kept := star.position.clamp(corner, Vector2(width - Rules.STAR_RADIUS, INF))
	for axis in 2:
		if (kept[axis] - star.position[axis]) * star.velocity[axis] < 0.0:
			star.velocity[axis] *= -Rules.WALL_BOUNCE
	star.position = kept


func _strike(star: Star, bat: Bat, contact: Variant) -> void:
	if not contact:
		return
	var normal: Vector2 = contact.normal
	star.position = contact.position
	var closing := (bat.velocity_at(star.position) - star.velocity).dot(normal)
	if closing <= 0.0:
		return
	if bat.velocity_at(star.position).length() < Rules.LEAST_SWING:
		star.velocity += normal * closing * (1.0 + Rules.DULL_BOUNCE)
		star.lit = false
		star.burn = minf(star.burn, Rules.BURN_TIME)
		return
	var velocity := star.velocity + normal * closing * (1.0 + Rules.BAT_BOUNCE)
	velocity += normal * maxf(Rules.LEAST_LAUNCH - velocity.dot(normal), 0.0)
	if normal.y < 0.3:
		velocity.y = minf(velocity.y, -Rules.LEAST_LIFT)
	var off := func(at: Vector2) -> float: return absf(velocity.angle_to(at - star.position))
	var target := _best_lantern(off, Rules.AIM_ASSIST)
	if target:
		velocity = velocity.rotated(velocity.angle_to(target.position - star.position) * Rules.AIM_SHARE)
	star.velocity = velocity.limit_length(Rules.TOP_SPEED)
	star.lit = true
	star.burn = INF
	if star.since_batted > 0.15:
		batted.emit(star)
	star.since_batted = 0.0


func _is_spent_on_lantern(star: Star) -> bool:
	for lantern in lanterns:
		if lantern.age >= 0.0 and star.position.distance_to(lantern.position) < lantern.radius + Rules.STAR_RADIUS:
			var smash := star.velocity.length() > Rules.SMASH_SPEED
			_pop(lantern, "SMASH" if smash else "")
			return not smash
	return false


func _pop(lantern: Lantern, kind: String) -> void:
	var points := Rules.POINTS * Rules.multiplier(streak) * (2 if kind == "SMASH" else 1)
	score += points
	streak += 1
	charge = mini(charge + 1, Rules.NOVA_POPS)
	_pops += 1
	lanterns.erase(lantern)
	for other in lanterns:
		if other.age >= 0.0 and other.position.distance_to(lantern.position) < Rules.CHAIN_REACH:
			other.fuse = minf(other.fuse, Rules.CHAIN_DELAY)
	lanterns.append(_new_lantern(Rules.LANTERN_RETURN, lantern.look))
	popped.emit(lantern, points, kind)
	if _pops % Rules.POPS_PER_LEVEL == 0:
		level += 1
		lives = mini(lives + 1, Rules.LIVES)
		levelled.emit()


# The lantern whose position has the lowest cost below the limit, or null.
func _best_lantern(cost: Callable, limit: float) -> Lantern:
	var best: Lantern
	for lantern in lanterns:
		if lantern.age >= 0.0 and cost.call(lantern.position) < limit:
			best = lantern
			limit = cost.call(lantern.position)
	return best


# At the roomiest of a few random places.
func _new_lantern(delay: float, look: int) -> Lantern:
	var lantern := Lantern.new()
	lantern.radius = Rules.lantern_radius(level)
	lantern.heading = random.randf_range(0.5, 1.0) * (1 if random.randi() % 2 else -1)
	lantern.look = look
	lantern.age = -delay
	var most_room := -1.0
	for attempt in 6:
		var y := random.randf_range(Rules.LANTERN_TOP, Rules.LANTERN_BOTTOM)
		var place := Vector2(random.randf_range(_MARGIN, width - _MARGIN), y)
		var room := INF
		for other in lanterns:
			room = minf(room, place.distance_to(other.position))
		if room > most_room:
			most_room = room
			lantern.position = place
	return lantern
