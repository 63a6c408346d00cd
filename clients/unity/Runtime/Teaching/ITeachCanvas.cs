using UnityEngine;

namespace Arbridge
{
    /// <summary>What a teach overlay draws on. Sizes, and the way down, are shares of its height.</summary>
    internal interface ITeachCanvas
    {
        /// <summary>Centred, and wrapped. Null draws nothing.</summary>
        void Line(string text, float down, float size, Color colour);

        /// <summary>At a pixel of the picture.</summary>
        void Dot(Vector2 pixel, float size, Color colour);
    }
}
