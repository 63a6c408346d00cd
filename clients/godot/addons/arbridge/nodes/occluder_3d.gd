@tool
class_name ARBridgeOccluder3D
extends Node3D
## Makes the real object hide virtual ones that are behind it. A child of an [ARBridgeCamera3D].
##
## The mask gives its outline. The hull gives the depth of each part, so that a stick can point through a
## virtual hoop; without one, it is a flat cut-out.

const Common := preload("common.gd")
const PictureMaterial := preload("picture_material.gd")

## Empty for the first tracked object.
@export var object_name := ""
## Take the depth from the object's hull, if it is rigid and has one.
@export var use_hull := true
## Moves it towards the camera.
@export_range(-0.5, 0.5, 0.001, "suffix:m") var depth_offset := 0.0

var _client: ARBridgeClient
var _sheet: MeshInstance3D
var _solid: MeshInstance3D
var _material: PictureMaterial
var _placed := -1


func _enter_tree() -> void:
	_client = Common.attach(self, ARBridgeClient.Extra.MASKS | ARBridgeClient.Extra.VIDEO)


func _ready() -> void:
	if _client:
		_material = PictureMaterial.new()
		_solid = ARBridgeCamera3D.make_sheet(_material)
		add_child(_solid, false, INTERNAL_MODE_FRONT)
		_sheet = ARBridgeCamera3D.make_sheet(_material)
		add_child(_sheet, false, INTERNAL_MODE_FRONT)


func _process(_delta: float) -> void:
	if not _client or _placed == _client.updates:
		return
	_placed = _client.updates
	var object := Common.in_sight(_client, object_name) if _client.camera_texture else null
	var shape := Common.rigid_shape(object) if use_hull else null
	_sheet.visible = object and object.mask_texture
	_solid.visible = shape != null
	if not object:
		return
	_material.show_picture(_client)
	_material.show_mask(object, _client.lens)
	var depth := maxf(-object.picture_position.z, 0.01)
	# Scaling about the camera changes depths, and moves nothing in the picture.
	var nearer := maxf(depth - depth_offset, 0.01) / depth
	if shape:
		var pose := Transform3D(Basis(object.picture_rotation), object.picture_position)
		_solid.mesh = shape.mesh
		_solid.transform = pose.scaled(Vector3.ONE * nearer)
		# The cut-out then only fills in what the hull misses, from behind it.
		depth = maxf(depth, -(pose * shape.mesh.get_aabb()).position.z)
	if _sheet.visible:
		_sheet.transform = ARBridgeCamera3D.cover(_client.lens, object.mask_rect, depth * nearer)


func _get_configuration_warnings() -> PackedStringArray:
	return Common.warnings(self, true)
