@tool
class_name ARBridgeOccluder2D
extends ARBridgeMask2D
## Draws the real object, cut out of the camera picture, so that it hides what was drawn before.


func _draw_mask(object: ARBridgeObject) -> void:
	if _client.camera_texture and material is ShaderMaterial:
		material.set_shader_parameter(&"picture", _client.camera_texture)
		material.set_shader_parameter(&"region", Common.mask_region(object, _client.lens))
		super(object)


func _extras() -> int:
	return ARBridgeClient.Extra.MASKS | ARBridgeClient.Extra.VIDEO
