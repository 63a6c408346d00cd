extends RefCounted
## Runs the server that [code]arbridge bundle[/code] made, on a free port, for as long as the game.
##
## The server reports by appending lines to a file, and exits when that file or the game has gone.
## So nothing has to drain a pipe, and the camera is restored on every OS.

## The server listens on [param port].
signal listening(port: int)

const Clock := preload("clock.gd")

const _POLL_INTERVAL := 0.1
const _MAX_REPORT_BYTES := 64 * 1024

## What the server is busy with, or why it has stopped.
var status := "The server is starting."
## False once it has stopped, or if it could not be started.
var running := false

var _report_path := ""
var _process_id := -1
var _port := 0
var _next_poll := 0.0


## The server's executable. A relative [param folder] is in the project or, once exported, with the game.
static func executable(folder: String) -> String:
	folder = folder.trim_prefix("res://")
	if folder.is_relative_path():
		var base := OS.get_executable_path().get_base_dir()
		if OS.has_feature("editor"):
			base = ProjectSettings.globalize_path("res://")
		elif OS.has_feature("macos"):
			base = base.get_base_dir().path_join("Resources")
		folder = base.path_join(folder)
	return ProjectSettings.globalize_path(folder).path_join("arbridge.exe" if OS.has_feature("windows") else "arbridge")


## Not on a phone or headset, and not in the editor before a bundle has been made.
static func is_wanted(folder: String) -> bool:
	return OS.has_feature("pc") and (not OS.has_feature("editor") or FileAccess.file_exists(executable(folder)))


func _init(program: String, arguments: PackedStringArray) -> void:
	if not FileAccess.file_exists(program):
		status = "The server is missing: there is no %s." % program
		return
	if not OS.has_feature("windows") and not FileAccess.get_unix_permissions(program) & FileAccess.UNIX_EXECUTE_OWNER:
		status = "The server %s has lost its permission to run: restore it with chmod +x." % program
		return
	var name := "arbridge-%s.status" % Crypto.new().generate_random_bytes(8).hex_encode()
	_report_path = OS.get_user_data_dir().path_join(name)
	if not FileAccess.open(_report_path, FileAccess.WRITE):
		status = "Cannot start the server: %s cannot be written." % _report_path
		return
	var ours := ["--parent", str(OS.get_process_id()), "--status", _report_path, "serve", "--port", "0", "--no-preview"]
	_process_id = OS.create_process(program, PackedStringArray(ours) + arguments)
	running = _process_id > 0
	if not running:
		status = "Cannot start %s." % program
		stop()


func poll() -> void:
	if not running or Clock.now() < _next_poll:
		return
	_next_poll = Clock.now() + _POLL_INTERVAL
	# Asked first, so that the last words of a server that has gone are read.
	var alive := OS.is_process_running(_process_id)
	var report := _read_report()
	if "error" in report or not alive:
		status = "The server has stopped" + (": " + report.error if "error" in report else ".")
		stop()
		return
	status = report.get("note", status)
	if _port == 0 and "port" in report:
		_port = int(report.port)
		listening.emit(_port)


## Tells the server to exit, and does not wait for it.
func stop() -> void:
	running = false
	if _report_path and DirAccess.remove_absolute(_report_path) != OK:
		# Windows refuses while the server is writing.
		OS.delay_msec(5)
		DirAccess.remove_absolute(_report_path)
	_report_path = ""


# The last finished line of each kind, by its first word.
func _read_report() -> Dictionary:
	var report := {}
	var file := FileAccess.open(_report_path, FileAccess.READ)
	if file:
		var bytes := file.get_buffer(mini(file.get_length(), _MAX_REPORT_BYTES))
		for line in bytes.slice(0, bytes.rfind(10) + 1).get_string_from_utf8().split("\n", false):
			var word := line.get_slice(" ", 0)
			report[word] = line.substr(word.length()).strip_edges()
	return report
