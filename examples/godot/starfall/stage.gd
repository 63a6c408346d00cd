extends Node2D
## Shows and sounds a field: its stars and lanterns, and whatever happens to them.

const Art := preload("art.gd")
const Field := preload("field.gd")
const Lights := preload("lights.gd")
const Rules := preload("rules.gd")
const Sounds := preload("sounds.gd")

const _CAPTION_TIME := 1.1

var art := Art.new()

var _field: Field
var _captions: Array[Dictionary] = []
var _time := 0.0

@onready var lights: Lights = $Lights
@onready var sounds: Sounds = $Sounds


func _process(delta: float) -> void:
	_time += delta
	while _captions and _time - _captions[0].born > _CAPTION_TIME:
		_captions.pop_front()
	queue_redraw()


func _draw() -> void:
	for lantern in _field.lanterns:
		if lantern.age > 0.0:
			var grown: float = Tween.interpolate_value(
				0.0, 1.0, minf(lantern.age, 0.4), 0.4, Tween.TRANS_BACK, Tween.EASE_OUT
			)
			var sway := 0.1 * sin(_time * 1.7 + lantern.look * 2)
			Art.stamp(self, art.lanterns[lantern.look], lantern.position, 2 * lantern.radius * grown, Color.WHITE, sway)
	for star in _field.stars:
		var grown := clampf(minf(1.0 - star.wait / Rules.WARNING, 0.3 + star.burn / Rules.BURN_TIME), 0.0, 1.0)
		var turn := star.position.x / 60 if star.lit else 0.25 * sin(_time * 6 + star.position.x)
		var face := art.lit_star if star.lit else art.star
		Art.stamp(self, face, star.position, Rules.STAR_RADIUS * 1.5 * grown, Color.WHITE, turn)
	for caption in _captions:
		var age: float = (_time - caption.born) / _CAPTION_TIME
		var tint := Color(caption.colour, minf(3.0 - 3.0 * age, 1.0))
		art.write(self, caption.text, caption.at - Vector2(0, 46 * ease(age, 0.4)), caption.size, tint)


func present(field: Field) -> void:
	_field = field
	lights.art = art
	lights.field = field
	field.batted.connect(_on_batted)
	field.popped.connect(_on_popped)
	field.missed.connect(_on_missed)
	field.levelled.connect(_on_levelled)
	field.nova_fired.connect(_on_nova)


## A firework, for the start of a game.
func celebrate(at: Vector2) -> void:
	lights.burst(at, Art.GOLD, 70, 900.0)
	lights.shock(at, Art.GOLD, 300.0)
	sounds.tune([0, 2, 3, 5], 0.07)


func _say(text: String, at: Vector2, size: int, colour: Color) -> void:
	for other in _captions:
		if absf(other.at.x - at.x) < 190 and absf(other.at.y - at.y) < 44:
			at.y = other.at.y + 44
	_captions.append({"text": text, "at": at, "size": size, "colour": colour, "born": _time})


func _on_batted(star: Field.Star) -> void:
	var strength := star.velocity.length() / Rules.TOP_SPEED
	lights.burst(star.position, Art.GOLD, roundi(20 * strength), 600 * strength)
	lights.shock(star.position, Art.GOLD, 110 * strength)
	sounds.knock(strength)


func _on_popped(lantern: Field.Lantern, points: int, kind: String) -> void:
	var paper := Art.PAPERS[lantern.look]
	lights.burst(lantern.position, paper, 60, 620.0)
	lights.shock(lantern.position, paper, Rules.CHAIN_REACH)
	_say(("%s +%d" % [kind, points]).strip_edges(), lantern.position, 34, Color.WHITE)
	sounds.chime(_field.streak - 1)


func _on_missed(star: Field.Star) -> void:
	var at := Vector2(star.position.x, Rules.HEIGHT)
	lights.burst(at, Color.RED, 30, 520.0)
	lights.shock(at, Color("ff3050"), 240.0)
	sounds.fall()


func _on_levelled() -> void:
	_say("LEVEL %d" % _field.level, Vector2(_field.width / 2, 420), 64, Art.GOLD)
	sounds.tune([3, 5, 7, 8, 10], 0.09)


func _on_nova(centre: Vector2) -> void:
	lights.burst(centre, Color.WHITE, 60, 1500.0)
	lights.shock(centre, Art.GOLD, 900.0)
	sounds.whoosh()
