@tool
extends RefCounted
## The project settings under [code]arbridge/[/code].

# Name: default, hint and hint string.
const _ALL := {
	"link/endpoint": ["", PROPERTY_HINT_PLACEHOLDER_TEXT, "tcp://127.0.0.1:24816"],
	"link/pairing_code": ["", PROPERTY_HINT_NONE, ""],
	"input/lead": [0.0, PROPERTY_HINT_RANGE, "0,0.1,0.001,suffix:s"],
	"input/joypads": [true, PROPERTY_HINT_NONE, ""],
	"input/first_joypad": [0, PROPERTY_HINT_RANGE, "0,15"],
	"input/right_stick": [0, PROPERTY_HINT_ENUM, "Twist and depth,Tilt"],
	"input/xr_trackers": [true, PROPERTY_HINT_NONE, ""],
	"picture/cover_viewport": [true, PROPERTY_HINT_NONE, ""],
	"server/folder": ["", PROPERTY_HINT_PLACEHOLDER_TEXT, "arbridge-server"],
	"server/arguments": [[], PROPERTY_HINT_NONE, ""],
}


## The setting's value, with any override for this platform, or its default.
static func value(name: String) -> Variant:
	if ProjectSettings.has_setting("arbridge/" + name):
		return ProjectSettings.get_setting_with_override("arbridge/" + name)
	return _default(name)


## Of the server; empty for the default.
static func endpoint() -> String:
	return _overridable("link/endpoint", "ARBRIDGE_ENDPOINT")


## Empty for a server on this machine.
static func pairing_code() -> String:
	return _overridable("link/pairing_code", "ARBRIDGE_PAIRING_CODE")


## Lists the settings in the editor. Godot saves only those that differ from their default.
static func register() -> void:
	for name: String in _ALL:
		var path := "arbridge/" + name
		var default: Variant = _default(name)
		if not ProjectSettings.has_setting(path):
			ProjectSettings.set_setting(path, default)
		ProjectSettings.set_initial_value(path, default)
		ProjectSettings.set_as_basic(path, true)
		ProjectSettings.add_property_info(
			{"name": path, "type": typeof(default), "hint": _ALL[name][1], "hint_string": _ALL[name][2]}
		)


static func _overridable(name: String, variable: String) -> String:
	return OS.get_environment(variable) if OS.get_environment(variable) else value(name)


static func _default(name: String) -> Variant:
	var default: Variant = _ALL[name][0]
	return PackedStringArray(default) if default is Array else default
