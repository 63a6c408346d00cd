class_name ARBridgeLens
extends RefCounted
## The real camera as a pinhole, in pixels from the top left corner of its picture.

## The picture's width and height.
var size := Vector2(1280, 720)
## The focal length along x and y.
var focal := Vector2(1000, 1000)
## Where the camera's axis meets the picture.
var centre := Vector2(640, 360)


## The pixel at which a point is seen. The point is in metres, with the camera looking along −z.
func project(point: Vector3) -> Vector2:
	return centre + focal * Vector2(point.x, -point.y) / maxf(-point.z, 1e-3)


## Pixels a second, for a [param point] that moves at [param velocity].
func project_velocity(point: Vector3, velocity: Vector3) -> Vector2:
	var depth := maxf(-point.z, 1e-3)
	var across := (velocity + point * velocity.z / depth) / depth
	return focal * Vector2(across.x, -across.y)


## The point that is seen at [param pixel], [param depth] metres in front of the camera.
func unproject(pixel: Vector2, depth: float) -> Vector3:
	var ray := (pixel - centre) / focal
	return Vector3(ray.x, -ray.y, -1.0) * depth
