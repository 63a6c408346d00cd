@tool
class_name ARBridgeTeachOverlay
extends "picture_node_2d.gd"
## Leads the player through teaching an object. Put it over the picture.
##
## It shows the ring and its countdown, then what was learnt, while the player can still reject that, and
## then asks for one slow turn of a rigid object. In a headset use [ARBridgeTeachPanel3D].

## A teaching that this node began has succeeded. [param advice] may suggest a better object.
signal taught(object_name: String, advice: PackedStringArray)
## A teaching that this node began has failed.
signal failed(error: String)

## What it shows. [constant WAITING] is the ring while nothing is held up.
enum Step { IDLE, WAITING, COUNTDOWN, REVIEW, TURN }

const Drawing := preload("teach_drawing.gd")

# Seconds for which the outcome is shown, and for which the turn may bring no new side.
const _NOTICE_TIME := 3.0
const _TURN_PATIENCE := 6.0

## The name to teach. Empty lets the server choose one; a name in use is taught anew.
@export var object_name := ""
## Begin by itself whenever the server has no objects.
@export var teach_when_empty := true
## After teaching a rigid object, ask the player to show its other sides.
@export var invite_turn := true
## Say on the screen why there is no picture or pose.
@export var show_status := true
## The time that the player has to bring the object into the ring.
@export_range(1.0, 60.0, 0.5, "suffix:s") var countdown := 5.0
## The object's longer side; 0 if it is not known.
@export_range(0.0, 2.0, 0.001, "suffix:m") var object_size := 0.0
## What the player is told to do.
@export var prompt := "Fill the ring with any colourful thing"
## Said while nothing is held up, unless the server has advice of its own.
@export var waiting_prompt := "Nothing is held up"
## Said over what was just learnt.
@export var review_prompt := "Is this your object?"
## Said while sides of it are unknown.
@export var turn_prompt := "Turn it round once, slowly"
## Of the countdown's arc.
@export var colour := Color(1.0, 0.82, 0.35)
## Null for the project's default.
@export var font: Font

## Whether a teaching that this node began is under way.
var busy := false
## What it shows now, whoever began the teaching. A game should wait unless this is [constant IDLE].
var step: Step:
	get = _get_step
## The line that it shows while idle: the outcome of teaching, or the link's status.
var notice := ""

var _outcome := ""
var _outcome_left := 0.0
var _turn_name := ""
var _turn_left := 0.0
var _turn_sides := 0
var _shown := Step.IDLE


func _process(delta: float) -> void:
	super(delta)
	if not _client:
		return
	_follow_turn(delta)
	var now := step
	if now != Step.REVIEW:
		_outcome_left -= delta
	var line := _outcome if _outcome_left > 0.0 else ""
	if show_status and _client.status:
		line = _client.status.replace("`", "")
	if now != _shown or line != notice:
		_shown = now
		notice = line
		_client.request(self, _extras())
		queue_redraw()
	if teach_when_empty and now == Step.IDLE and _outcome_left <= 0.0 and not (_client.status or _client.objects):
		start()


func _draw() -> void:
	if not _client:
		return
	var drawing := Drawing.new(self, _client, colour, font)
	match step:
		Step.WAITING:
			drawing.ring(prompt, _client.teaching.advice if _client.teaching.advice else waiting_prompt)
		Step.COUNTDOWN:
			drawing.ring(prompt, _client.teaching.advice)
		Step.REVIEW:
			drawing.review(review_prompt)
		Step.TURN:
			drawing.sides(_client.find(_turn_name), turn_prompt, notice)
		Step.IDLE:
			drawing.footer(notice)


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
	_outcome = " ".join(advice) if reply.ok else reply.error
	# Also keeps a new countdown from starting before the state with the new object has come.
	_outcome_left = _NOTICE_TIME
	if reply.ok:
		_expect_turn(str(reply.result.get("name")))
		taught.emit(_turn_name, advice)
	# A game that is quitting has left the tree, and is in no state to handle this.
	elif is_inside_tree():
		skip_turn()
		failed.emit(reply.error)


## Ends the invitation to turn the object. It ends by itself once all sides are known, or no new one comes.
func skip_turn() -> void:
	_turn_left = 0.0


func _get_step() -> Step:
	if not _client:
		return Step.IDLE
	if _client.teaching:
		return Step.WAITING if _client.teaching.waiting else Step.COUNTDOWN
	if _client.review:
		return Step.REVIEW
	var shape := _shape_to_turn()
	var wanted := shape and shape.kind == ARBridgeGeometry.Kind.RIGID and shape.sides != (1 << shape.SECTORS) - 1
	return Step.TURN if wanted else Step.IDLE


func _shape_to_turn() -> ARBridgeGeometry:
	var object := _client.find(_turn_name) if invite_turn and _turn_left > 0.0 and _client.sequence else null
	return object.picture_geometry if object else null


func _expect_turn(taught_name: String) -> void:
	_turn_name = taught_name
	_turn_left = _TURN_PATIENCE
	_turn_sides = 0


func _follow_turn(delta: float) -> void:
	var shape := _shape_to_turn()
	if _client.review:
		_expect_turn(_client.review.name)
	elif shape and shape.sides & ~_turn_sides:
		_turn_sides |= shape.sides
		_turn_left = _TURN_PATIENCE
	else:
		_turn_left -= delta


# Asked for while the ring is still shown, the outline is there in the review's first frame.
func _extras() -> int:
	return 0 if _shown == Step.IDLE else ARBridgeClient.Extra.OUTLINES
