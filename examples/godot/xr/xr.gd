extends Node3D
## The 3-D side. On a screen, moons circle the real object and pass behind it. In a headset, a stock
## XRController3D follows the object, once it has been touched with the right-hand controller.

const _MOON_COLOURS: Array[Color] = [Color("ff4d5e"), Color("ffd25e"), Color("35d6b0"), Color("a678ff")]
const _MOONS := 12

var _in_headset := false

@onready var _wand: XRController3D = %Wand


func _ready() -> void:
	var openxr := XRServer.find_interface("OpenXR")
	_in_headset = openxr != null and openxr.is_initialized()
	get_viewport().use_xr = _in_headset
	(%Headset if _in_headset else %Webcam).make_current()
	%Webcam.visible = not _in_headset
	%Webcam.show_picture = not _in_headset
	%Aligner.visible = _in_headset
	(%Teacher if _in_headset else %Panel).free()
	_wand.button_pressed.connect(_on_wand_button)
	%Back.pressed.connect(get_tree().change_scene_to_file.bind("res://starfall/starfall.tscn"))
	for i in _MOONS:
		_add_moon(i)


func _process(delta: float) -> void:
	var object := ARBridge.find()
	%Orbit.rotate_object_local(Vector3.UP, 1.5 * delta)
	if object:
		%Orbit.scale = Vector3.ONE * maxf(object.size, 0.01)
	_wand.visible = _wand.get_has_tracking_data() and (ARBridge.alignment != null or not _in_headset)
	%Words.text = _words(object)


func _words(object: ARBridgeObject) -> String:
	if ARBridge.status or ARBridge.teaching or ARBridge.review:
		return ""
	if not object or not object.tracked:
		return "Show the object to the camera."
	var at := _wand.position
	return "XRController3D at (%.2f, %.2f, %.2f) m. Thrust at the camera to recolour its gem." % [at.x, at.y, at.z]


func _add_moon(index: int) -> void:
	var ball := SphereMesh.new()
	ball.radius = 0.08
	ball.height = 0.16
	var paint := StandardMaterial3D.new()
	paint.albedo_color = _MOON_COLOURS[index % _MOON_COLOURS.size()]
	paint.roughness = 0.3
	var moon := MeshInstance3D.new()
	moon.mesh = ball
	moon.material_override = paint
	moon.position = Vector3.RIGHT.rotated(Vector3.UP, TAU * index / _MOONS) * 0.9
	%Orbit.add_child(moon)


func _on_wand_button(button: String) -> void:
	if button == "push":
		%Gem.material_override.albedo_color = Color.from_hsv(randf(), 0.7, 1.0)
