extends RefCounted
## The game's numbers. The field is 720 units high and as wide as the picture's shape makes it.

const HEIGHT := 720.0
const LIVES := 5
const POPS_PER_LEVEL := 6

const STAR_RADIUS := 20.0
const GRAVITY := 380.0
const TOP_SPEED := 1500.0
const WALL_BOUNCE := 0.8
## Seconds for which a star is announced before it drops.
const WARNING := 0.9

const BAT_BOUNCE := 0.75
## A bat that is slower than this where it meets a star has not swung. It only stops the star, which burns out.
const LEAST_SWING := 180.0
const DULL_BOUNCE := 0.3
## Seconds that are left to swing at a star that has been stopped.
const BURN_TIME := 1.2
## Even the gentlest swing sends a star off this fast.
const LEAST_LAUNCH := 620.0
## A star that is not struck from above goes up at least this fast.
const LEAST_LIFT := 420.0
## A launch this near to a lantern, in radians, is turned most of the way towards it.
const AIM_ASSIST := 0.6
const AIM_SHARE := 0.75

const LANTERNS := 5
const LANTERN_TOP := 130.0
const LANTERN_BOTTOM := 290.0
const LANTERN_RETURN := 1.2
const CHAIN_REACH := 170.0
const CHAIN_DELAY := 0.15
## A star this fast flies on through a lantern, for double points.
const SMASH_SPEED := 1000.0
const POINTS := 100

const NOVA_POPS := 5
const NOVA_SPEED := 1100.0

const START_RADIUS := 64.0
const START_HEIGHT := 0.62 * HEIGHT
## Seconds.
const RESUME_DELAY := 1.0
const GAME_OVER_DELAY := 2.5


static func drop_interval(level: int) -> float:
	return maxf(3.0 - 0.25 * (level - 1), 1.0)


## How far to either side of a bat a star may drop.
static func drop_spread(level: int) -> float:
	return minf(120.0 + 60.0 * level, 520.0)


## How fast a star that has not been batted may sidle towards a bat. It is a help for beginners.
static func homing_speed(level: int) -> float:
	return maxf(400.0 - 130.0 * level, 0.0)


static func most_stars(level: int) -> int:
	return mini(1 + level, 6)


static func lantern_radius(level: int) -> float:
	return maxf(48.0 - 2.0 * level, 32.0)


static func lantern_speed(level: int) -> float:
	return 20.0 + 10.0 * level


## [param streak] is the number of lanterns popped since a star was last dropped.
static func multiplier(streak: int) -> int:
	return mini(1 + floori(streak / 3.0), 5)
