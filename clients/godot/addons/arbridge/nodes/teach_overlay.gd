@tool
class_name ARBridgeTeachOverlay
extends "picture_node_2d.gd"
## Shows the ring, countdown and advice while the player teaches an object. Put it over the picture.

## A teaching that this node began has succeeded. [param advice] may suggest a better object.
signal taught(object_name: String, advice: PackedStringArray)
## A teaching that this node began has failed.
signal failed(error: String)

# Seconds for which the outcome is shown.
const _NOTICE_TIME := 3.0

## The name to teach. Empty lets the server choose one; a name in use is taught anew.
@export var object_name := ""
## Begin by itself whenever the server has no objects.
@export var teach_when_empty := true
## The time that the player has to bring the object into the ring.
@export_range(1.0, 60.0, 0.5, "suffix:s") var countdown := 5.0
## The object's longer side; 0 if it is not known.
@export_range(0.0, 2.0, 0.001, "suffix:m") var object_size := 0.0
## What the player is told to do.
@export var prompt := "Fill the ring with any colourful thing"
## Of the countdown's arc.
@export var colour := Color(1.0, 0.82, 0.35)
## Null for the project's default.
@export var font: Font

## Whether a teaching that this node began is under way.
var busy := false

var _notice := ""
var _notice_left := 0.0


func _process(delta: float) -> void:
	super(delta)
	if not _client:
		return
	if _notice_left > 0.0:
		_notice_left -= delta
		queue_redraw()
	elif teach_when_empty and _client.status == "" and not _client.objects and not _client.teaching:
		start()


func _draw() -> void:
	if not _client:
		return
	var unit := _client.lens.size.y / 720
	if not _client.teaching:
		if _notice_left > 0.0:
			_draw_text(_notice, _client.lens.size.y - 110 * unit, 26 * unit, Color.WHITE)
		return
	var centre: Vector2 = _client.teaching.centre
	var radius: float = _client.teaching.radius
	var veil := _client.lens.size.length()
	var end: float = TAU * _client.teaching.progress - PI / 2
	draw_arc(centre, radius + veil / 2, 0.0, TAU, 96, Color(0, 0, 0, 0.45), veil)
	draw_arc(centre, radius, 0.0, TAU, 96, Color(1, 1, 1, 0.7), 3 * unit, true)
	draw_arc(centre, radius + 9 * unit, -PI / 2, end, 96, colour, 9 * unit, true)
	_draw_text(prompt, centre.y - radius - 44 * unit, 36 * unit, Color.WHITE)
	_draw_text(str(ceili(_client.teaching.countdown)), centre.y + radius + 76 * unit, 56 * unit, colour)
	_draw_text(_client.teaching.advice, centre.y + radius + 122 * unit, 26 * unit, Color.WHITE)


## Begins the countdown, unless this node's is under way.
func start() -> void:
	if busy or not _client:
		return
	busy = true
	var options := {"countdown": countdown}
	if object_size > 0.0:
		options.size = object_size
	var reply := await _client.teach(object_name, options)
	busy = false
	var given: Variant = reply.result.get("advice")
	var advice := PackedStringArray(given if given is Array else [])
	_notice = " ".join(advice) if reply.ok else reply.error
	# Also keeps a new countdown from starting before the state with the new object has come.
	_notice_left = _NOTICE_TIME
	if reply.ok:
		taught.emit(str(reply.result.get("name")), advice)
	# A game that is quitting has left the tree, and is in no state to handle this.
	elif is_inside_tree():
		failed.emit(reply.error)


func _draw_text(text: String, baseline: float, height: float, tint: Color) -> void:
	var face := font if font else ThemeDB.fallback_font
	var width := _client.lens.size.x * 0.7
	var at := Vector2((_client.lens.size.x - width) / 2, baseline)
	var size := maxi(roundi(height), 1)
	var middle := HORIZONTAL_ALIGNMENT_CENTER
	draw_multiline_string_outline(face, at, text, middle, width, size, 3, 8, Color(0, 0, 0, 0.7))
	draw_multiline_string(face, at, text, middle, width, size, 3, tint)
