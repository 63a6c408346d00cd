using System.Numerics;

namespace Starfall
{
    public sealed class Star
    {
        public const float Radius = 20, WarningSeconds = 0.9f, BurnSeconds = 1.2f;

        public Vector2 Position, Velocity;

        /// <summary>Seconds until it drops. Till then it is only a marker at the top.</summary>
        public float Warning;

        /// <summary>Struck by a bat or a nova, so it can pop a lantern.</summary>
        public bool IsLit;

        /// <summary>Seconds until it burns out, once a bat at rest has stopped it.</summary>
        public float Burn = float.PositiveInfinity;

        internal float SinceHit = float.PositiveInfinity;
    }

    public sealed class Lantern
    {
        public Vector2 Position;

        /// <summary>Its share of the level's speed, positive to the right.</summary>
        public float Heading;

        /// <summary>Seconds until it returns after a pop.</summary>
        public float Away;

        /// <summary>Seconds until a neighbour's pop sets it off; 0 if none has.</summary>
        public float Fuse;

        public bool IsUp => Away <= 0;
    }

    public enum Happened { Start, Hit, Pop, Smash, Chain, Miss, Nova, Level, GameOver }

    /// <summary>Something to be heard and seen.</summary>
    public readonly struct Happening
    {
        public readonly Happened What;
        public readonly Vector2 Where;

        public Happening(Happened what, Vector2 where) => (What, Where) = (what, where);
    }
}
