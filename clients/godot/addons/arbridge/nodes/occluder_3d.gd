@tool
class_name ARBridgeOccluder3D
extends Node3D
## Makes the real object hide virtual ones that are behind it. A child of an [ARBridgeCamera3D].

const Common := preload("common.gd")

## Empty for the first tracked object.
@export var object_name := ""
## Moves the flat cut-out from the object's centre towards the camera.
@export_range(-0.5, 0.5, 0.001, "suffix:m") var depth_offset := 0.0

var _client: ARBridgeClient
var _sheet: MeshInstance3D
var _material: ShaderMaterial


func _enter_tree() -> void:
	_client = Common.attach(self, ARBridgeClient.Extra.MASKS | ARBridgeClient.Extra.VIDEO)


func _ready() -> void:
	if _client:
		_material = ShaderMaterial.new()
		_material.shader = preload("occluder_3d.gdshader")
		_sheet = ARBridgeCamera3D.make_sheet(_material)
		add_child(_sheet, false, INTERNAL_MODE_FRONT)


func _process(_delta: float) -> void:
	if not _client:
		return
	var object := Common.in_sight(_client, object_name)
	_sheet.visible = object and object.mask_texture and _client.camera_texture
	if _sheet.visible:
		var depth := maxf(-object.picture_position.z - depth_offset, 0.01)
		_sheet.transform = ARBridgeCamera3D.cover(_client.lens, object.mask_rect, depth)
		_material.set_shader_parameter(&"picture", _client.camera_texture)
		_material.set_shader_parameter(&"mask", object.mask_texture)
		_material.set_shader_parameter(&"region", Common.mask_region(object, _client.lens))


func _get_configuration_warnings() -> PackedStringArray:
	return Common.warnings(self, true)
