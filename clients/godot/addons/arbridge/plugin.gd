@tool
extends EditorPlugin
## Adds the ARBridge autoload, and shows the addon's project settings.

const Settings := preload("settings.gd")


func _enter_tree() -> void:
	Settings.register()


func _enable_plugin() -> void:
	if not ProjectSettings.has_setting("autoload/ARBridge"):
		add_autoload_singleton("ARBridge", "res://addons/arbridge/client.gd")


func _disable_plugin() -> void:
	remove_autoload_singleton("ARBridge")
