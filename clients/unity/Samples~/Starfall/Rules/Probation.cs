using System.Numerics;

namespace Starfall
{
    /// <summary>
    /// If nobody held anything in the ring, the wall behind it was taught. That shows, because a wall never moves.
    /// </summary>
    public sealed class Probation
    {
        const float Seconds = 10, Distance = 60;

        Vector2? _first;
        float _left;

        public bool IsOn => _left > 0;

        public void Begin() => (_first, _left) = (null, Seconds);

        public void End() => _left = 0;

        /// <summary>
        /// True, once, if the newly taught bat has stayed where it was. It is null while there is none.
        /// </summary>
        public bool HasFailed(Bat bat, float seconds)
        {
            if (!IsOn) return false;
            if (bat is { IsPresent: true } && Vector2.Distance(_first ??= bat.Centre, bat.Centre) >= Distance) End();
            else return (_left -= seconds) <= 0;
            return false;
        }
    }
}
