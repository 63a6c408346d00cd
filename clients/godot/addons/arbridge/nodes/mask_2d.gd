@tool
class_name ARBridgeMask2D
extends "picture_node_2d.gd"
## Draws an object's silhouette where it is in the picture, in white. Tint it with [code]modulate[/code].

## Empty for the first tracked object.
@export var object_name := ""


func _ready() -> void:
	if _client and not material:
		material = ShaderMaterial.new()
		material.shader = preload("mask_2d.gdshader")


func _draw() -> void:
	var object := Common.in_sight(_client, object_name)
	if object and object.mask_texture:
		_draw_mask(object)


func _draw_mask(object: ARBridgeObject) -> void:
	draw_texture_rect(object.mask_texture, object.mask_rect, false)


func _extras() -> int:
	return ARBridgeClient.Extra.MASKS
