@tool
class_name ARBridgeAligner3D
extends Label3D
## Leads a player in a headset through aligning the camera's space with the play space.
##
## The player holds a hand controller against the object and pulls its trigger, in several places. This label
## says what to do next, so put it under the [XRCamera3D], about a metre ahead.

## [member ARBridgeClient.alignment] has been set.
signal aligned(alignment: ARBridgeAlignment)

const Common := preload("common.gd")

# Metres between two touches. Closer ones say little about the rotation.
const _LEAST_GAP := 0.1
const _NOTICE_TIME := 3.0

## Empty for the first tracked object.
@export var object_name := ""
## The real hand controller. Its parent is the play space.
@export var controller: XRController3D:
	set(value):
		controller = value
		update_configuration_warnings()
## The controller's button that marks a touch.
@export var button := &"trigger_click"
## More touches give a better fit.
@export_range(3, 12) var touches := 4
## A fit with a larger error is thrown away, and the player is asked again.
@export_range(0.005, 0.5, 0.005, "suffix:m") var tolerance := 0.05

var _client: ARBridgeClient
var _camera_points := PackedVector3Array()
var _play_points := PackedVector3Array()
var _was_down := false
var _fitting := false
var _remark := ""
var _remark_left := 0.0


func _init() -> void:
	pixel_size = 0.001
	width = 900.0
	autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	no_depth_test = true
	render_priority = 3
	outline_render_priority = 2


func _enter_tree() -> void:
	_client = Common.attach(self)


func _process(delta: float) -> void:
	if not _client:
		return
	var is_down := controller != null and controller.is_button_pressed(button)
	if is_down and not _was_down:
		touch()
	_was_down = is_down
	_remark_left -= delta
	text = ((_remark if _remark_left > 0.0 else "") + "\n" + _instruction()).strip_edges()


func _get_configuration_warnings() -> PackedStringArray:
	var found := Common.warnings(self)
	if not controller:
		found.append("Set Controller to the XRController3D of the hand that touches the object.")
	return found


## Forgets the alignment and any touches, and asks anew. Call it when the camera or the play space has moved.
func restart() -> void:
	_camera_points.clear()
	_play_points.clear()
	if _client:
		_client.alignment = null


## Notes that the controller is on the object now. The button calls this.
func touch() -> void:
	var object := Common.in_sight(_client, object_name)
	if not (_is_wanted() and controller and object and object.state == ARBridgeObject.Presence.TRACKED):
		return
	for earlier in _play_points:
		if earlier.distance_to(controller.position) < _LEAST_GAP:
			_say("That is too near an earlier place.")
			return
	_camera_points.append(object.picture_position)
	_play_points.append(controller.position)
	if _play_points.size() >= touches:
		_fit()


func _is_wanted() -> bool:
	return _client and not (_fitting or _client.alignment or _client.status or _client.teaching or _client.review)


func _instruction() -> String:
	if not _is_wanted() or not _client.objects:
		return ""
	if not Common.in_sight(_client, object_name):
		return "Show the object to the camera."
	var ask := "Hold the controller against the object and pull the trigger: place %d of %d, far from the others."
	return ask % [_play_points.size() + 1, touches]


func _fit() -> void:
	_fitting = true
	var reply := await _client.align(_camera_points, _play_points)
	_fitting = false
	var fit := _client.alignment
	restart()
	if not fit:
		_say(reply.error)
	elif fit.residual <= tolerance:
		_client.alignment = fit
		_say("Aligned to %.1f cm." % (100 * fit.residual))
		aligned.emit(fit)
	elif absf(fit.scale - 1.0) > 0.15:
		_say("The object's size is wrong: it should be %.2f times what the server has." % fit.scale)
	else:
		_say("The places disagree by %.0f cm, so once more." % (100 * fit.residual))


func _say(remark: String) -> void:
	_remark = remark
	_remark_left = _NOTICE_TIME * (1 if _client.alignment else 3)
