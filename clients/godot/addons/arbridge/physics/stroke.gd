extends RefCounted
## Tells a swing, which hits what lies on its way, from a jump, which does not.

# Seconds between two camera frames, past which the object may have taken any path.
const _LONGEST := 0.25
const _MOST_STEPS := 96
const _STEPS_PER_REACH := 24

var _object: ARBridgeObject
var _alignment: ARBridgeAlignment
var _finds := 0
var _time := 0.0


## How many steps a sweep takes, if no point moves by more than [param travel] or lies past [param reach].
static func steps(travel: float, reach: float) -> int:
	return clampi(ceili(travel / reach * _STEPS_PER_REACH), 1, _MOST_STEPS)


## The share of their closing speed with which two bodies part, as the engine combines it.
static func restitution(one: PhysicsMaterial, other: PhysicsMaterial) -> float:
	var total := 0.0
	for material: PhysicsMaterial in [one, other]:
		if material:
			total += -material.bounce if material.absorbent else material.bounce
	return clampf(total, 0.0, 1.0)


## The seconds that [param object] took since the last call, or 0 if it jumped or is null.
func advance(object: ARBridgeObject, time: float, alignment: ARBridgeAlignment = null) -> float:
	var seconds := time - _time
	var continues := object and object == _object and object.finds == _finds and alignment == _alignment
	_object = object
	_alignment = alignment
	_finds = object.finds if object else 0
	_time = time
	return seconds if continues and seconds > 1e-3 and seconds < _LONGEST else 0.0
