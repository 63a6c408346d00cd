class_name ARBridgeReply
extends RefCounted
## The outcome of a command: [code]var reply := await ARBridge.teach("ball")[/code].

## The other members are now final.
signal finished

## Whether the command was carried out.
var ok := false
## What the server answered; its keys depend on the command.
var result := {}
## The kind of failure: [code]"invalid"[/code], [code]"forbidden"[/code], [code]"rate"[/code],
## [code]"failed"[/code] or [code]"disconnected"[/code].
var code := ""
## The cause of a failure, for a person.
var error := ""


## Wakes whoever awaits this reply.
func finish() -> void:
	finished.emit()


## Fills this in from the server's message.
func read(message: Dictionary) -> void:
	ok = is_same(message.get("ok"), true)
	if not ok:
		code = str(message.get("code", "failed"))
		error = str(message.get("error", ""))
	elif message.get("result") is Dictionary:
		result = message.result
