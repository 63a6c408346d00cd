using UnityEngine;

namespace Arbridge
{
    /// <summary>The ring and its countdown, for drawing an overlay of your own.</summary>
    public readonly struct TeachingState
    {
        readonly Core.Teaching _core;

        internal TeachingState(Core.Teaching core) => _core = core;

        /// <summary>Of the ring, in pixels from the picture's bottom left corner.</summary>
        public Vector2 Centre => _core.Centre.ToUnity();

        public float Radius => _core.Radius;

        /// <summary>Seconds left.</summary>
        public float Countdown => _core.Countdown;

        /// <summary>0 to 1.</summary>
        public float Progress => _core.Progress;

        /// <summary>Nothing is being held up, so the countdown has not begun.</summary>
        public bool IsWaiting => _core.IsWaiting;

        /// <summary>For the player; often empty.</summary>
        public string Advice => _core.Advice;
    }
}
