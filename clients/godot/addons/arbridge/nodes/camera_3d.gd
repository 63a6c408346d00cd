@tool
class_name ARBridgeCamera3D
extends Camera3D
## A camera with the real one's lens, and its picture behind everything else.
##
## Its children's coordinates are those of [member ARBridgeObject.picture_position]. It takes a wide
## lens's distortion out of the picture, so that virtual things line up with it everywhere.

const Common := preload("common.gd")
const PictureMaterial := preload("picture_material.gd")

# As a share of the far plane's distance.
const _BACKDROP_DEPTH := 0.9

## Show the camera picture as the background.
@export var show_picture := true:
	set(value):
		show_picture = value
		if _client and is_inside_tree():
			_client.request(self, _extras())

var _client: ARBridgeClient
var _backdrop: MeshInstance3D
var _material: PictureMaterial
var _covered := Vector2.INF


## A square that casts no shadow, for [method cover].
static func make_sheet(material: Material) -> MeshInstance3D:
	var sheet := MeshInstance3D.new()
	sheet.mesh = QuadMesh.new()
	sheet.material_override = material
	sheet.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	sheet.gi_mode = GeometryInstance3D.GI_MODE_DISABLED
	sheet.visible = false
	return sheet


## The transform with which a unit square covers [param rect] of the picture, [param depth] metres away.
static func cover(lens: ARBridgeLens, rect: Rect2, depth: float) -> Transform3D:
	var bounds := AABB(lens.unproject(rect.position, depth), Vector3.ZERO).expand(lens.unproject(rect.end, depth))
	if lens.distortion:
		# The edges are curved, and reach farthest at their ends or where they pass the lens's axis.
		var nearest := lens.centre.clamp(rect.position, rect.end)
		for x: float in [rect.position.x, nearest.x, rect.end.x]:
			for y: float in [rect.position.y, nearest.y, rect.end.y]:
				bounds = bounds.expand(lens.unproject(Vector2(x, y), depth))
	return Transform3D(Basis.from_scale(Vector3(bounds.size.x, bounds.size.y, 1.0)), bounds.get_center())


func _enter_tree() -> void:
	_client = Common.attach(self, _extras())


func _ready() -> void:
	if _client:
		_material = PictureMaterial.new()
		_backdrop = make_sheet(_material)
		add_child(_backdrop, false, INTERNAL_MODE_FRONT)


func _process(_delta: float) -> void:
	if not _client:
		return
	var lens := _client.lens
	var zoom := _client.viewport_from_picture(get_viewport()).y.y
	var focal := lens.straight_focal(_client.cover_viewport)
	var height := get_viewport().get_visible_rect().size.y / zoom / focal.y
	var off_axis := (lens.size / 2 - lens.centre) / focal * near
	keep_aspect = KEEP_HEIGHT
	# Some of the engine's effects are right only with a plain perspective.
	if lens.centre.distance_to(lens.size / 2) <= 0.25:
		set_perspective(rad_to_deg(2 * atan(height / 2)), near, far)
	else:
		set_frustum(height * near, Vector2(off_axis.x, -off_axis.y), near, far)
	_backdrop.visible = show_picture and _client.camera_texture != null
	if _backdrop.visible:
		_material.show_picture(_client)
		if _covered != Vector2(lens.revision, far):
			_covered = Vector2(lens.revision, far)
			_backdrop.transform = cover(lens, Rect2(Vector2.ZERO, lens.size), far * _BACKDROP_DEPTH)


func _get_configuration_warnings() -> PackedStringArray:
	return Common.warnings(self)


func _extras() -> int:
	return ARBridgeClient.Extra.VIDEO if show_picture else 0
