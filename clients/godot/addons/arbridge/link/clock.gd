extends RefCounted
## The server's clock, bracketed between the fastest message seen in each direction.
##
## Halving a round trip would be wrong by up to half a frame, since a game reads only once a frame.

# Bounds are kept for one to two of these, in seconds: enough to find tight ones, too few for drift.
const _PERIOD := 5.0

## The server's clock minus [method now].
var offset := 0.0

var _low := -INF
var _high := INF
var _recent_low := -INF
var _recent_high := INF
var _since := -INF


## Seconds on the game's own clock.
static func now() -> float:
	return Time.get_ticks_usec() * 1e-6


## A message left the server at its time [param sent], between our [param asked] and [param received].
func observe(sent: float, received: float, asked := -INF) -> void:
	var low := sent - received
	var high := sent - asked
	var jumped := low > _high or high < _low
	if jumped or (high < INF and received - _since > _PERIOD):
		_low = -INF if jumped else _recent_low
		_high = INF if jumped else _recent_high
		_recent_low = -INF
		_recent_high = INF
		_since = received
	_recent_low = maxf(_recent_low, low)
	_recent_high = minf(_recent_high, high)
	_low = maxf(_low, low)
	_high = minf(_high, high)
	offset = (_low + _high) / 2 if _high < INF else _low
