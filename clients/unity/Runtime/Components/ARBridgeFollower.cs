using UnityEngine;
using UnityEngine.Events;

namespace Arbridge
{
    /// <summary>
    /// Moves its GameObject with a real object, in 2D or 3D. It stays where it is while that is lost.
    /// </summary>
    [AddComponentMenu("arbridge/ARBridge Follower"), DisallowMultipleComponent, DefaultExecutionOrder(Order)]
    public sealed class ARBridgeFollower : ARBridgeObjectBehaviour
    {
        [Tooltip("On: it covers the object in the camera's picture. "
            + "Off: it moves without lag, and its parent stands for the real camera.")]
        public bool overPicture;

        [Tooltip("Units for each real metre, unless it is over the picture.")]
        public float scale = 1;

        public bool followRotation = true;

        [Tooltip("Raised with the first frame's answer, and then at each change. "
            + "Wire it to a renderer's 'enabled' to hide it while lost.")]
        public UnityEvent<bool> onTrackedChanged = new UnityEvent<bool>();

        bool? _wasTracked;

        protected override void Attach() => _wasTracked = null;

        protected override void Refresh()
        {
            ARBridgeObject subject = Tracked;
            if (subject != null && overPicture) Cover(subject, Source.View);
            else if (subject != null)
            {
                transform.localPosition = subject.Position * scale;
                if (followRotation) transform.localRotation = subject.Rotation;
            }
            if (_wasTracked == (subject != null)) return;
            _wasTracked = subject != null;
            onTrackedChanged.Invoke(subject != null);
        }

        void Cover(ARBridgeObject subject, in PictureView view)
        {
            if (!view.IsReady) return;
            transform.position = view.ToWorld(view.Project(subject.PicturePosition), view.DepthOf(subject, transform));
            if (!followRotation) return;
            Quaternion turn = view.Camera.orthographic
                ? Quaternion.AngleAxis(subject.Angle, Vector3.forward) : subject.PictureRotation;
            transform.rotation = view.Camera.transform.rotation * turn;
        }
    }
}
