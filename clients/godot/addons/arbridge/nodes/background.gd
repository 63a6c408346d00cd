@tool
class_name ARBridgeBackground
extends "picture_node_2d.gd"
## Fills the viewport with the camera picture. Put it first in a 2-D scene.
##
## Its children's coordinates are pixels of the picture. In a 3-D scene use [ARBridgeCamera3D].


func _draw() -> void:
	if _client and _client.camera_texture:
		draw_texture_rect(_client.camera_texture, Rect2(Vector2.ZERO, _client.lens.size), false)


func _extras() -> int:
	return ARBridgeClient.Extra.VIDEO
