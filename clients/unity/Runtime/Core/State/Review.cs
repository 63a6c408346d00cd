namespace Arbridge
{
    /// <summary>The few seconds after teaching in which the player sees what was learnt, and can reject it.</summary>
    public readonly struct Review
    {
        public readonly string Name;

        /// <summary>Seconds left, and 0 to 1.</summary>
        public readonly float Countdown, Progress;

        /// <summary>For the player: how to reject it.</summary>
        public readonly string Advice;

        internal Review(string name, float countdown, float progress, string advice) =>
            (Name, Countdown, Progress, Advice) = (name, countdown, progress, advice);
    }
}
