using UnityEngine;

namespace Arbridge
{
    /// <summary>What to do when the picture and the screen differ in shape.</summary>
    public enum PictureFit
    {
        /// <summary>Cover the screen, cropping the picture.</summary>
        Fill,

        /// <summary>Show the whole picture, with bars beside it.</summary>
        Fit,
    }

    /// <summary>Where the picture's pixels lie in a camera's view, be it perspective or orthographic.</summary>
    public readonly struct PictureView
    {
        public readonly Camera Camera;
        public readonly Lens Lens;

        /// <summary>Half the view's width and height, in the picture's pixels.</summary>
        public readonly Vector2 Extent;

        public PictureView(Camera camera, Lens lens, PictureFit fit)
        {
            float aspect = camera != null ? camera.aspect : 1, widthAsHeight = lens.Width / aspect;
            float height = fit == PictureFit.Fit
                ? Mathf.Max(lens.Height, widthAsHeight) : Mathf.Min(lens.Height, widthAsHeight);
            (Camera, Lens, Extent) = (camera, lens, new Vector2(height * aspect / 2, height / 2));
        }

        /// <summary>False until there are a camera and a state. Nothing else here has a meaning before then.</summary>
        public bool IsReady => Camera != null && Extent.x > 0 && Extent.y > 0;

        /// <summary>The pixel at which a point of the real camera's space is seen.</summary>
        public Vector2 Project(Vector3 point)
        {
            float z = Mathf.Max(point.z, 1e-3f);
            return new Vector2(Lens.Cx + Lens.Fx * point.x / z, Lens.Cy + Lens.Fy * point.y / z);
        }

        /// <summary>The point that covers a pixel, <paramref name="depth"/> in front of the camera.</summary>
        public Vector3 ToWorld(Vector2 pixel, float depth) =>
            Camera.transform.position + Camera.transform.rotation * ToCamera(pixel, depth);

        /// <summary>To the screen's pixels, which also count from the bottom left.</summary>
        public Vector2 ToScreen(Vector2 pixel)
        {
            Rect screen = Camera.pixelRect;
            return screen.center + (pixel - Middle) * (screen.height / 2 / Extent.y);
        }

        /// <summary>From a mouse position, say, to the picture's pixels.</summary>
        public Vector2 FromScreen(Vector2 point)
        {
            Rect screen = Camera.pixelRect;
            return Middle + (point - screen.center) * (2 * Extent.y / screen.height);
        }

        /// <summary>How far in front of the camera something is.</summary>
        public float DepthOf(Transform thing) =>
            Vector3.Dot(thing.position - Camera.transform.position, Camera.transform.forward);

        /// <summary>
        /// In perspective, the object's real depth. A 2D game has its own, so there <paramref name="marker"/> keeps it.
        /// </summary>
        public float DepthOf(ARBridgeObject subject, Transform marker) =>
            Camera.orthographic ? DepthOf(marker) : subject.PicturePosition.z;

        internal Vector2 Middle => new Vector2(Lens.Width / 2f, Lens.Height / 2f);

        // Solved from the projection itself: ViewportToWorldPoint loses precision far from the world's origin.
        internal Vector3 ToCamera(Vector2 pixel, float depth)
        {
            Matrix4x4 m = Camera.projectionMatrix;
            float x = (pixel.x - Middle.x) / Extent.x, y = (pixel.y - Middle.y) / Extent.y;
            return Camera.orthographic
                ? new Vector3((x - m.m03) / m.m00, (y - m.m13) / m.m11, depth)
                : new Vector3((x + m.m02) / m.m00, (y + m.m12) / m.m11, 1) * depth;
        }
    }
}
