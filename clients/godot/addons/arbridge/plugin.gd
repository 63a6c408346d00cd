@tool
extends EditorPlugin
## Adds the ARBridge autoload and the dock, and shows the addon's project settings.

const Dock := preload("editor/dock.gd")
const Settings := preload("settings.gd")

var _dock: Dock


func _enter_tree() -> void:
	Settings.register()
	_dock = Dock.new()
	_dock.rig_wanted.connect(_add_rig)
	add_control_to_dock(DOCK_SLOT_RIGHT_UL, _dock)


func _exit_tree() -> void:
	remove_control_from_docks(_dock)
	_dock.free()


func _enable_plugin() -> void:
	if not ProjectSettings.has_setting("autoload/ARBridge"):
		add_autoload_singleton("ARBridge", "res://addons/arbridge/client.gd")


func _disable_plugin() -> void:
	remove_autoload_singleton("ARBridge")


# As the scene's own nodes, not as an instance, so that they can be changed and deleted freely.
func _add_rig() -> void:
	var scene := EditorInterface.get_edited_scene_root()
	if not scene:
		var dialog := AcceptDialog.new()
		dialog.dialog_text = "Open a scene first, or make one with 3D Scene in the Scene dock."
		dialog.confirmed.connect(dialog.queue_free)
		dialog.canceled.connect(dialog.queue_free)
		EditorInterface.popup_dialog_centered(dialog)
		return
	var rig: Node = load("res://addons/arbridge/rig.tscn").instantiate()
	rig.scene_file_path = ""
	var history := get_undo_redo()
	history.create_action("Add the ARBridge rig", UndoRedo.MERGE_DISABLE, scene)
	history.add_do_method(scene, "add_child", rig, true)
	for node: Node in [rig] + rig.find_children("*"):
		history.add_do_property(node, "owner", scene)
	history.add_do_reference(rig)
	history.add_undo_method(scene, "remove_child", rig)
	history.commit_action()
