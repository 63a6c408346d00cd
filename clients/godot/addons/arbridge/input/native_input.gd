extends RefCounted
## Turns a client's objects into the engine's own input: joypads and XR trackers.

const Joypads := preload("joypads.gd")
const Settings := preload("../settings.gd")
const XrTracker := preload("xr_tracker.gd")

var _joypads: Joypads
# Follows whichever object an empty name means. Null if XR trackers are turned off.
var _first: XrTracker
# Object: its tracker.
var _trackers := {}


## Until then nothing is raised, as suits the editor.
func open() -> void:
	if Settings.value("input/joypads"):
		_joypads = Joypads.new(Settings.value("input/first_joypad"), Settings.value("input/right_stick"))
	if Settings.value("input/xr_trackers"):
		_first = XrTracker.new("arbridge")


func add(object: ARBridgeObject) -> void:
	if _first:
		_trackers[object] = XrTracker.new("arbridge/" + object.name)


func remove(object: ARBridgeObject) -> void:
	if _first:
		_trackers[object].remove()
		_trackers.erase(object)


func close() -> void:
	send()
	if _first:
		_first.remove()


func set_in_sight(object: ARBridgeObject, in_sight: bool) -> void:
	if _joypads and in_sight:
		_joypads.plug(object)
	elif _joypads:
		_joypads.unplug(object)


func press(object: ARBridgeObject, button: StringName, down: bool, is_first: bool) -> void:
	if _joypads:
		_joypads.press(object, button, down)
	if object in _trackers:
		_trackers[object].press(button, down)
		if is_first:
			_first.press(button, down)


## Before the buttons of a new state, so that their handlers see the pose that goes with them.
func move_trackers(first: ARBridgeObject, fresh: bool) -> void:
	if _first:
		_first.follow(first, fresh)
		for object: ARBridgeObject in _trackers:
			_trackers[object].follow(object, fresh)


## After the buttons of a new state.
func move_joypads() -> void:
	if _joypads:
		_joypads.update()


## Hands the joypads' events to the engine. Never call it in a physics frame: a menu would ignore them.
func send() -> void:
	if _joypads:
		_joypads.send()
