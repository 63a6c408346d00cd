using UnityEngine;
using UnityEngine.Events;

namespace Arbridge
{
    /// <summary>
    /// The part of an object that a follower sits on. Box is the middle of the box that holds it, with y along the long
    /// axis. At Grip and Tip, z is the way that it points.
    /// </summary>
    public enum FollowerAnchor { Origin, Box, Grip, Tip }

    /// <summary>
    /// Moves its GameObject with a real object, in 2D or 3D. It stays where it is while that is lost.
    /// </summary>
    [AddComponentMenu("arbridge/ARBridge Follower"), DisallowMultipleComponent, DefaultExecutionOrder(Order)]
    public sealed class ARBridgeFollower : ARBridgeObjectBehaviour
    {
        // Metres. A transform with no thickness has no inverse.
        const float LeastSize = 1e-3f;

        [Tooltip("On: it covers the object in the camera's picture. "
            + "Off: it moves without lag, and its parent stands for the real camera.")]
        public bool overPicture;

        [Tooltip("Units for each real metre, unless it is over the picture.")]
        public float scale = 1;

        [Tooltip("Where on the object it sits. At Grip and Tip, z is the way that the object points.")]
        public FollowerAnchor anchor;

        [Tooltip("Scales it so that one unit is the object's size: each side of the box, or from grip to tip.")]
        public bool realSize;

        public bool followRotation = true;

        [Tooltip("Deactivates its children while the object is lost.")]
        public bool hideWhenLost;

        [Tooltip("Raised with the first frame's answer, and then at each change.")]
        public UnityEvent<bool> onTrackedChanged = new UnityEvent<bool>();

        bool? _wasTracked;

        public override string SetupProblem =>
            HasBody ? "The collider here moves this GameObject, a step of physics at a time, so this follower does "
                + "not. Give each a GameObject of its own."
            : !overPicture && transform.parent == null
                ? "With Over Picture off, its parent stands for the real camera. Put it under the camera or, in a "
                    + "headset, beside the controllers."
            : base.SetupProblem;

        bool HasBody => TryGetComponent(out ARBridgeBodyBehaviour body) && body.enabled;

        protected override void Attach() => _wasTracked = null;

        protected override void Refresh()
        {
            ARBridgeObject subject = Tracked;
            if (subject != null && !HasBody) Follow(subject);
            if (_wasTracked == (subject != null)) return;
            _wasTracked = subject != null;
            for (int i = 0; hideWhenLost && i < transform.childCount; i++)
                transform.GetChild(i).gameObject.SetActive(subject != null);
            onTrackedChanged.Invoke(subject != null);
        }

        void Follow(ARBridgeObject subject)
        {
            (Vector3 offset, Quaternion turn, Vector3 size) =
                Part(overPicture ? subject.PictureGeometry : subject.Geometry, subject.Size);
            size = Vector3.Max(size, Vector3.one * LeastSize);
            if (overPicture)
            {
                PictureView view = Source.View;
                if (!view.IsReady) return;
                Vector3 point = subject.PicturePosition + subject.PictureRotation * offset;
                transform.position = view.Cover(point, transform);
                turn = view.Camera.orthographic
                    ? Quaternion.AngleAxis(subject.Angle, Vector3.forward) : subject.PictureRotation * turn;
                if (followRotation) transform.rotation = view.Camera.transform.rotation * turn;
                size *= view.UnitsPerMetre(point) / (transform.parent != null ? transform.parent.lossyScale.y : 1);
            }
            else
            {
                transform.localPosition = (subject.Position + subject.Rotation * offset) * scale;
                if (followRotation) transform.localRotation = subject.Rotation * turn;
                size *= scale;
            }
            if (realSize) transform.localScale = size;
        }

        // In the object's own frame.
        (Vector3 Offset, Quaternion Turn, Vector3 Size) Part(ARBridgeGeometry shape, float size)
        {
            if (shape == null || anchor == FollowerAnchor.Origin)
                return (Vector3.zero, Quaternion.identity, Vector3.one * size);
            if (anchor == FollowerAnchor.Box) return (shape.Centre, shape.Orientation, shape.Extents);
            float length = Vector3.Distance(shape.Grip, shape.Tip);
            return (anchor == FollowerAnchor.Grip ? shape.Grip : shape.Tip, shape.AimRotation,
                Vector3.one * (length > 0 ? length : size));
        }
    }
}
