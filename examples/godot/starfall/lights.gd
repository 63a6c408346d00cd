extends Node2D
## All that glows, blended additively: the sky, halos, trails, sparks and the bats' outlines.

const Art := preload("art.gd")
const Field := preload("field.gd")
const Rules := preload("rules.gd")

const _RING_TIME := 0.5

var art: Art
var field: Field

var _sparks: Array[Spark] = []
var _rings: Array[Spark] = []
var _sky: Array[Vector3] = []
var _time := 0.0


class Spark:
	var position: Vector2
	var velocity: Vector2
	var colour: Color
	var size: float
	var life: float


func _init() -> void:
	for i in 70:
		_sky.append(Vector3(randf(), pow(randf(), 1.8) * 0.5, randf()))


func _process(delta: float) -> void:
	_time += delta
	for spark in _sparks + _rings:
		spark.life -= delta
	for spark in _sparks:
		spark.velocity = spark.velocity * exp(-2.8 * delta) + Vector2(0, 200 * delta)
		spark.position += spark.velocity * delta
	var alive := func(spark: Spark) -> bool: return spark.life > 0.0
	_sparks.assign(_sparks.filter(alive))
	_rings.assign(_rings.filter(alive))
	queue_redraw()


func _draw() -> void:
	for point in _sky:
		var twinkle := 0.55 + 0.45 * sin(_time * (1.0 + 2.0 * point.z) + 40.0 * point.x)
		var at := Vector2(point.x * field.width, point.y * Rules.HEIGHT)
		_glow(at, 3.0 + 4.0 * point.z, Color(0.85, 0.9, 1.0, twinkle * (1.3 - 2.0 * point.y)))
	for lantern in field.lanterns:
		var strength := clampf(lantern.age * 3, 0.0, 1.0) * (0.7 + 0.08 * sin(_time * 9 + lantern.look * 2))
		_glow(lantern.position, lantern.radius * 4.2, Color(Art.PAPERS[lantern.look], strength))
	for star in field.stars:
		_draw_star(star)
	for spark in _sparks:
		var fade := minf(spark.life * 2.5, 1.0)
		for i in 4:
			_glow(spark.position - spark.velocity * 0.016 * i, spark.size * (1.0 - 0.15 * i), Color(spark.colour, fade))
		_glow(spark.position, spark.size * 0.45, Color(1, 1, 1, fade))
	for ring in _rings:
		var left := ring.life / _RING_TIME
		_glow(ring.position, ring.size * 1.3, Color(ring.colour.lightened(0.4), left * left))
		draw_arc(ring.position, ring.size * (1.0 - pow(left, 3)), 0, TAU, 64, Color(ring.colour, left), 7 * left, true)
	var aura := Art.GOLD if field.charge >= Rules.NOVA_POPS else Art.ICE
	for bat in field.bats:
		var loop := bat.outline + bat.outline.slice(0, 1)
		for i in bat.outline.size():
			var steps := ceili(loop[i].distance_to(loop[i + 1]) / 6)
			for step in steps:
				var share := loop[i].distance_to(loop[i + 1]) / steps / 6
				_glow(loop[i].lerp(loop[i + 1], float(step) / steps), 34, Color(aura, 0.26 * share))
		draw_polyline(loop, aura, 5.0, true)


func burst(at: Vector2, colour: Color, count: int, speed: float) -> void:
	for i in count:
		var spark := Spark.new()
		spark.position = at
		spark.velocity = Vector2.from_angle(randf() * TAU) * speed * sqrt(randf_range(0.05, 1.0))
		spark.colour = colour.lerp(Art.GOLD, randf() * 0.5)
		spark.size = randf_range(7.0, 14.0)
		spark.life = randf_range(0.5, 1.2)
		_sparks.append(spark)


func shock(at: Vector2, colour: Color, reach: float) -> void:
	var ring := Spark.new()
	ring.position = at
	ring.colour = colour
	ring.size = reach
	ring.life = _RING_TIME
	_rings.append(ring)


func _draw_star(star: Field.Star) -> void:
	if star.wait > 0.0:
		var nearness := 1.0 - star.wait / Rules.WARNING
		draw_texture_rect(art.glow, Rect2(star.position.x - 34, -700, 68, 1400), false, Color(Art.ICE, 0.7 * nearness))
		return
	var colour := Color("ffab2e") if star.lit else Color("5aa9ff")
	var path := star.trail + PackedVector2Array([star.position])
	for i in star.trail.size():
		var steps := ceili(path[i].distance_to(path[i + 1]) / 5)
		for step in steps:
			var along := (i + float(step) / steps) / star.trail.size()
			_glow(path[i].lerp(path[i + 1], float(step) / steps), 8 + 30 * along, Color(colour, 0.55 * along))
	_glow(star.position, Rules.STAR_RADIUS * 4.5, Color(colour, 0.8))


func _glow(at: Vector2, radius: float, colour: Color) -> void:
	draw_texture_rect(art.glow, Rect2(at - Vector2(radius, radius), 2 * Vector2(radius, radius)), false, colour)
