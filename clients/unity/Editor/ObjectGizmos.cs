using UnityEditor;
using UnityEngine;

namespace Arbridge.Editing
{
    /// <summary>In Play, draws each object in front of the camera: its hull, its axes and its pointing ray.</summary>
    internal static class ObjectGizmos
    {
        [DrawGizmo(GizmoType.Selected | GizmoType.NonSelected)]
        static void Draw(ARBridge bridge, GizmoType type)
        {
            if (!Application.isPlaying || !bridge.View.IsReady) return;
            Transform camera = bridge.View.Camera.transform;
            foreach (ARBridgeObject each in bridge.Objects)
                if (each.IsTracked)
                    DrawObject(each, camera.position + camera.rotation * each.PicturePosition,
                        camera.rotation * each.PictureRotation);
        }

        static void DrawObject(ARBridgeObject each, Vector3 position, Quaternion rotation)
        {
            void Ray(Vector3 from, Vector3 along, Color colour)
            {
                Gizmos.color = colour;
                Gizmos.DrawRay(position + rotation * from, rotation * along);
            }

            Ray(Vector3.zero, Vector3.right * each.Size, Color.red);
            Ray(Vector3.zero, Vector3.up * each.Size, Color.green);
            Ray(Vector3.zero, Vector3.forward * each.Size, Color.blue);
            if (!(each.PictureGeometry is ARBridgeGeometry shape)) return;
            Ray(shape.Tip, shape.Pointing, Color.yellow);
            Gizmos.color = Color.cyan;
            Gizmos.DrawWireMesh(shape.Mesh, position, rotation, Vector3.one);
        }
    }
}
