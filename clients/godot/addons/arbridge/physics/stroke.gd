extends RefCounted
## Tells a swing, which hits what lies on its way, from a jump, which does not.

# Seconds between two camera frames, past which the object may have taken any path.
const _LONGEST := 0.25

var _object: ARBridgeObject
var _alignment: ARBridgeAlignment
var _finds := 0
var _time := 0.0


## The seconds that [param object] took since the last call, or 0 if it jumped or is null.
func advance(object: ARBridgeObject, time: float, alignment: ARBridgeAlignment = null) -> float:
	var seconds := time - _time
	var continues := object and object == _object and object.finds == _finds and alignment == _alignment
	_object = object
	_alignment = alignment
	_finds = object.finds if object else 0
	_time = time
	return seconds if continues and seconds > 1e-3 and seconds < _LONGEST else 0.0
