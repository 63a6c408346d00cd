using System.Collections.Generic;
using UnityEngine;

namespace Arbridge
{
    /// <summary>
    /// A collider that is shaped like a real object's outline in the picture, and off while that is lost.
    /// </summary>
    public abstract class ARBridgeOutlineBehaviour : ARBridgeObjectBehaviour
    {
        long _sequence;

        protected override Extras Needs => Extras.Outlines;

        protected abstract void Shape(ARBridgeObject subject, in PictureView view);

        protected abstract void SetSolid(bool isSolid);

        protected override void Refresh()
        {
            (ARBridgeObject subject, PictureView view) = (Tracked, Source.View);
            bool hasShape = subject != null && view.IsReady && HasArea(subject.Outline);
            // The physics engine builds each shape anew, so only a new state gets one.
            if (hasShape && Source.Sequence != _sequence) Shape(subject, view);
            _sequence = hasShape ? Source.Sequence : 0;
            SetSolid(hasShape);
        }

        protected override void Detach()
        {
            _sequence = 0;
            SetSolid(false);
        }

        // Physics logs an error for a shape that is flat.
        static bool HasArea(IReadOnlyList<Vector2> outline)
        {
            float twice = 0;
            for (int i = 0, previous = outline.Count - 1; i < outline.Count; previous = i++)
                twice += (outline[previous].x - outline[i].x) * (outline[previous].y + outline[i].y);
            return twice * twice > 64;
        }
    }
}
