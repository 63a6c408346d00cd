extends Node2D
## The score, the lives, and the words between games.

const Art := preload("art.gd")
const Game := preload("starfall.gd")
const Rules := preload("rules.gd")

const _SOFT := Color(0.85, 0.88, 1.0)

var _time := 0.0

@onready var _game: Game = owner


func _process(delta: float) -> void:
	_time += delta
	queue_redraw()


func _draw() -> void:
	if _game.is_teaching():
		return
	if _game.phase != Game.Phase.PLAYING or _game.notice:
		draw_rect(Rect2(0, 0, _game.field.width, Rules.HEIGHT), Color(0.02, 0.02, 0.1, 0.35))
	match _game.phase:
		Game.Phase.TITLE:
			_centred("STARFALL", 215, 104, Art.GOLD)
			_centred("Swing at the falling stars, and bat them into the lanterns.", 275, 26, _SOFT)
		Game.Phase.PLAYING:
			_draw_score()
			if _game.notice:
				_centred("PAUSED", 330, 72, Art.GOLD)
		Game.Phase.OVER:
			_centred("NEW BEST!" if _game.new_best else "GAME OVER", 170, 56, _SOFT)
			_centred(str(_game.field.score), 290, 104, Art.GOLD)
	if _game.notice:
		_centred(_game.notice, 420, 30)
	elif _game.can_start():
		_draw_start()


func _draw_start() -> void:
	var art := _game.stage.art
	var at := _game.start_position()
	var radius := Rules.START_RADIUS * (1.2 + 0.06 * sin(_time * 4))
	Art.stamp(self, art.glow, at, radius * 2.6, Color(Art.GOLD, 0.8))
	Art.stamp(self, art.lit_star, at, radius, Color.WHITE, 0.12 * sin(_time * 2))
	_centred("Touch the star to play" + (" again" if _game.phase == Game.Phase.OVER else ""), at.y + 125, 32)
	if _game.best > 0:
		_centred("Best: %d" % _game.best, at.y + 165, 24, _SOFT)


func _draw_score() -> void:
	var art := _game.stage.art
	var field := _game.field
	_centred(str(field.score), 62, 50)
	art.write(self, "LEVEL %d" % field.level, Vector2(field.width - 90, 50), 26, _SOFT)
	if Rules.multiplier(field.streak) > 1:
		_centred("STREAK ×%d" % Rules.multiplier(field.streak), 92, 22, Art.GOLD)
	for i in Rules.LIVES:
		Art.stamp(
			self, art.heart, Vector2(42 + 38 * i, 40), 21, Color("ff5d73") if i < field.lives else Color(_SOFT, 0.2)
		)
	for i in Rules.NOVA_POPS:
		var at := Vector2(field.width / 2 + 30 * (i - (Rules.NOVA_POPS - 1) / 2.0), Rules.HEIGHT - 24)
		Art.stamp(self, art.lit_star, at, 13, Color.WHITE if i < field.charge else Color(0.4, 0.4, 0.6, 0.5))
	if field.charge >= Rules.NOVA_POPS:
		_centred("NOVA: thrust at the camera", Rules.HEIGHT - 48, 22, Color(Art.GOLD, 0.85 + 0.15 * sin(_time * 6)))


func _centred(text: String, y: float, size: int, tint := Color.WHITE) -> void:
	_game.stage.art.write(self, text, Vector2(_game.field.width / 2, y), size, tint)
