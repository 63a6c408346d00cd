using UnityEngine;

namespace Arbridge
{
    /// <summary>
    /// Lets a real object hide the virtual things behind it: its part of the picture is drawn again, at its depth.
    /// </summary>
    [AddComponentMenu("arbridge/ARBridge Occluder"), DefaultExecutionOrder(Order)]
    public sealed class ARBridgeOccluder : ARBridgeObjectBehaviour
    {
        [Tooltip("Added to the object's depth. Above zero, things at the object's own position stay visible.")]
        public float depthOffset;

        readonly PictureQuad _quad = new PictureQuad(isBehindSprites: true, writesDepth: true);

        protected override Extras Needs => Extras.Masks | Extras.Video;

        protected override void Refresh()
        {
            (ARBridgeObject subject, PictureView view) = (Tracked, Source.View);
            if (subject?.MaskTexture == null || !view.IsReady || Source.CameraTexture == null)
            {
                _quad.Hide();
                return;
            }
            Color tint = view.Camera.TryGetComponent(out ARBridgeBackground background) ? background.tint : Color.white;
            float depth = view.DepthOf(subject, transform) + depthOffset;
            _quad.Show(this, view, subject.MaskRect, depth, Source.CameraTexture, subject.MaskTexture, tint,
                PictureQuad.Rearmost + 1);
        }

        protected override void Detach() => _quad.Destroy();
    }
}
