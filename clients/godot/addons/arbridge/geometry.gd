class_name ARBridgeGeometry
extends RefCounted
## What is known of an object's shape, in metres and in the object's own frame.
##
## It is refined as the object turns, which never moves the pose. Each refinement is a new instance.

## [constant SOFT] is a hand, a soft toy, or anything else that is followed only in the picture.
enum Kind { SOFT, BALL, STICK, RIGID }

## How many sides [member sides] tells apart.
const SECTORS := 12
const _MAX_CORNERS := 64
const _MAX_FACES := 124
const _HULL_AT := 96

## What sort of thing it is.
var kind := Kind.RIGID
## Of the box that holds the object.
var centre := Vector3.ZERO
## That box's whole sides, along its own axes.
var extents := Vector3.ZERO
## Of that box: its y is the object's long axis, and its z the normal of the broadest face.
var orientation := Quaternion.IDENTITY
## Where the pointing ray starts.
var tip := Vector3.ZERO
## Where it is held.
var grip := Vector3.ZERO
## The unit direction of the pointing ray.
var pointing := Vector3.FORWARD
## Has −z along [member pointing], and y along the long axis or, for a thing that points that way, the box's z.
var aim_basis := Basis.IDENTITY
## Bit i is set once it has been seen from i × 30° round its y axis, from +z towards +x.
var sides := 0
## The corners of a convex hull.
var hull := PackedVector3Array()
## Three indices into [member hull] for each triangle, clockwise from outside as in any Godot mesh.
var faces := PackedInt32Array()

## The hull, with flat normals.
var mesh: ArrayMesh:
	get:
		if not _mesh:
			var surface := SurfaceTool.new()
			surface.begin(Mesh.PRIMITIVE_TRIANGLES)
			surface.set_smooth_group(-1)
			for index in faces:
				surface.add_vertex(hull[index])
			surface.generate_normals()
			_mesh = surface.commit()
		return _mesh

var _mesh: ArrayMesh
var _mirrored: ARBridgeGeometry


## From its block of a state message; null if that is empty or malformed.
static func from_block(block: PackedByteArray) -> ARBridgeGeometry:
	if block.size() < _HULL_AT:
		return null
	var corners := block.decode_u32(12)
	var triangles := block.decode_u32(16)
	var faces_at := _HULL_AT + 12 * corners
	var fits := mini(corners, triangles) >= 4 and corners <= _MAX_CORNERS and triangles <= _MAX_FACES
	if not fits or block.size() < faces_at + 3 * triangles:
		return null
	var n := block.slice(20, faces_at).to_float32_array()
	var indices := Array(block.slice(faces_at, faces_at + 3 * triangles))
	var total := 0.0
	for value in n:
		total += absf(value)
	var turn := Quaternion(n[6], n[7], n[8], n[9])
	var direction := Vector3(n[16], n[17], n[18])
	# NaN fails this too.
	if not (total < 1e9 and indices.max() < corners and turn.length() > 0.5 and direction.length() > 0.5):
		return null
	var shape := ARBridgeGeometry.new()
	shape.kind = mini(block.decode_u32(4), Kind.RIGID) as Kind
	shape.sides = block.decode_u32(8) & ((1 << SECTORS) - 1)
	shape.centre = Vector3(n[0], n[1], n[2])
	shape.extents = Vector3(n[3], n[4], n[5])
	shape.orientation = turn.normalized()
	shape.tip = Vector3(n[10], n[11], n[12])
	shape.grip = Vector3(n[13], n[14], n[15])
	shape.pointing = direction.normalized()
	for i in range(19, n.size(), 3):
		shape.hull.append(Vector3(n[i], n[i + 1], n[i + 2]))
	indices.reverse()
	shape.faces = PackedInt32Array(indices)
	shape._find_aim()
	return shape


## Whether it has been seen from one of its [constant SECTORS] sides.
func is_side_known(side: int) -> bool:
	return sides >> posmod(side, SECTORS) & 1 != 0


## How many of its [constant SECTORS] sides have been seen.
func known_side_count() -> int:
	return range(SECTORS).filter(is_side_known).size()


## The same with x negated, to go with a pose that is mirrored.
func mirrored() -> ARBridgeGeometry:
	if not _mirrored:
		var flip := Transform3D.FLIP_X
		_mirrored = ARBridgeGeometry.new()
		_mirrored.kind = kind
		_mirrored.centre = flip * centre
		_mirrored.extents = extents
		_mirrored.orientation = Quaternion(orientation.x, -orientation.y, -orientation.z, orientation.w)
		_mirrored.tip = flip * tip
		_mirrored.grip = flip * grip
		_mirrored.pointing = flip * pointing
		for side in SECTORS:
			_mirrored.sides |= int(is_side_known(-side)) << side
		_mirrored.hull = flip * hull
		_mirrored.faces = faces.duplicate()
		_mirrored.faces.reverse()
		_mirrored._find_aim()
	return _mirrored


func _find_aim() -> void:
	var up := orientation * Vector3.UP
	aim_basis = Basis.looking_at(pointing, up if absf(up.dot(pointing)) < 0.7 else orientation * Vector3.BACK)
