using System;
using UnityEngine;

namespace Arbridge
{
    /// <summary>
    /// Makes this the camera that the picture is laid over and, if it is a perspective one, gives it the real camera's
    /// projection, so that an object's position falls on the object. Not for a headset's camera.
    /// </summary>
    [AddComponentMenu("arbridge/ARBridge Camera"), RequireComponent(typeof(Camera)), DisallowMultipleComponent]
    [DefaultExecutionOrder(Order - 1)]
    public sealed class ARBridgeCamera : ARBridgeBehaviour
    {
        // Metres. Unity's usual 0.3 would cut off whatever is held up close.
        const float FarthestNearPlane = 0.05f;

        const string UrpCameraData =
            "UnityEngine.Rendering.Universal.UniversalAdditionalCameraData, Unity.RenderPipelines.Universal.Runtime";

        public PictureFit fit;

        Camera _camera;
        (float FieldOfView, float Near)? _before;

        internal Camera Camera => _camera != null ? _camera : _camera = GetComponent<Camera>();

        // From Unity 6.2, URP warns of a camera without this, which a prefab for every pipeline cannot hold.
        protected override void Attach()
        {
            if (Type.GetType(UrpCameraData) is Type data && !TryGetComponent(data, out _))
                gameObject.AddComponent(data);
        }

        protected override void Refresh()
        {
            Source.Viewer = this;
            PictureView view = Source.View;
            if (Camera.orthographic) Restore();
            else if (view.IsReady) Match(view);
        }

        protected override void Detach()
        {
            if (Source.Viewer == this) Source.Viewer = null;
            Restore();
        }

        void Match(in PictureView view)
        {
            _before ??= (Camera.fieldOfView, Camera.nearClipPlane);
            Lens lens = view.Lens;
            float near = Camera.nearClipPlane = Mathf.Min(Camera.nearClipPlane, FarthestNearPlane);
            // The matrix decides what is drawn; shadows and level of detail go by the field of view.
            Camera.fieldOfView = 2 * Mathf.Atan(view.Extent.y / view.Focal.y) * Mathf.Rad2Deg;
            Vector2 centre = view.Middle - new Vector2(lens.Cx, lens.Cy);
            Vector2 low = centre - view.Extent, high = centre + view.Extent;
            float x = near / view.Focal.x, y = near / view.Focal.y;
            Camera.projectionMatrix =
                Matrix4x4.Frustum(low.x * x, high.x * x, low.y * y, high.y * y, near, Camera.farClipPlane);
        }

        void Restore()
        {
            if (_before == null) return;
            (Camera.fieldOfView, Camera.nearClipPlane) = _before.Value;
            Camera.ResetProjectionMatrix();
            _before = null;
        }
    }
}
