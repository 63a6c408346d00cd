// A stand-in for as much of Unity as the package and its sample use. It tests their logic and life cycle; that they fit
// the real API is shown by scripts/compile_unity.py.
using System;
using N = System.Numerics;

namespace UnityEngine
{
    public struct Vector2
    {
        public float x, y;
        public Vector2(float x, float y) => (this.x, this.y) = (x, y);
        public static Vector2 zero => default;
        public Vector2 normalized => x == 0 && y == 0 ? zero : this / MathF.Sqrt(x * x + y * y);
        public static Vector2 operator +(Vector2 a, Vector2 b) => new Vector2(a.x + b.x, a.y + b.y);
        public static Vector2 operator -(Vector2 a, Vector2 b) => new Vector2(a.x - b.x, a.y - b.y);
        public static Vector2 operator *(Vector2 a, Vector2 b) => new Vector2(a.x * b.x, a.y * b.y);
        public static Vector2 operator *(Vector2 a, float b) => new Vector2(a.x * b, a.y * b);
        public static Vector2 operator /(Vector2 a, float b) => a * (1 / b);
        public static bool operator ==(Vector2 a, Vector2 b) => a.x == b.x && a.y == b.y;
        public static bool operator !=(Vector2 a, Vector2 b) => !(a == b);
        public static implicit operator Vector2(Vector3 v) => new Vector2(v.x, v.y);
        public static implicit operator Vector3(Vector2 v) => new Vector3(v.x, v.y, 0);
        public override bool Equals(object other) => other is Vector2 v && v == this;
        public override int GetHashCode() => (x, y).GetHashCode();
    }

    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);
        public static Vector3 forward => new Vector3(0, 0, 1);
        public static float Dot(Vector3 a, Vector3 b) => a.x * b.x + a.y * b.y + a.z * b.z;
        public static Vector3 Scale(Vector3 a, Vector3 b) => new Vector3(a.x * b.x, a.y * b.y, a.z * b.z);
        public static Vector3 operator +(Vector3 a, Vector3 b) => new Vector3(a.x + b.x, a.y + b.y, a.z + b.z);
        public static Vector3 operator -(Vector3 a, Vector3 b) => a + b * -1;
        public static Vector3 operator *(Vector3 a, float b) => new Vector3(a.x * b, a.y * b, a.z * b);
    }

    public struct Vector4
    {
        public float x, y, z, w;
        public Vector4(float x, float y, float z, float w) => (this.x, this.y, this.z, this.w) = (x, y, z, w);
    }

    public struct Quaternion
    {
        public float x, y, z, w;
        public Quaternion(float x, float y, float z, float w) => (this.x, this.y, this.z, this.w) = (x, y, z, w);
        public static Quaternion identity => new Quaternion(0, 0, 0, 1);
        public static Quaternion Inverse(Quaternion q) => new Quaternion(-q.x, -q.y, -q.z, q.w);

        public static Quaternion AngleAxis(float degrees, Vector3 axis)
        {
            float half = degrees / Mathf.Rad2Deg / 2, sine = MathF.Sin(half);
            return new Quaternion(axis.x * sine, axis.y * sine, axis.z * sine, MathF.Cos(half));
        }

        public static Quaternion operator *(Quaternion a, Quaternion b)
        {
            var q = new N.Quaternion(a.x, a.y, a.z, a.w) * new N.Quaternion(b.x, b.y, b.z, b.w);
            return new Quaternion(q.X, q.Y, q.Z, q.W);
        }

        public static Vector3 operator *(Quaternion q, Vector3 v)
        {
            Quaternion turned = q * new Quaternion(v.x, v.y, v.z, 0) * Inverse(q);
            return new Vector3(turned.x, turned.y, turned.z);
        }
    }

    /// <summary>The part of a projection that gives x and y, in OpenGL's convention like Unity's.</summary>
    public struct Matrix4x4
    {
        public float m00, m02, m03, m11, m12, m13, m32, m33;

        public static Matrix4x4 Frustum(float left, float right, float bottom, float top, float zNear, float zFar) =>
            new Matrix4x4
        {
            m00 = 2 * zNear / (right - left), m02 = (right + left) / (right - left),
            m11 = 2 * zNear / (top - bottom), m12 = (top + bottom) / (top - bottom), m32 = -1,
        };
    }

    public struct Rect
    {
        public float x, y, width, height;
        public Rect(float x, float y, float width, float height) =>
            (this.x, this.y, this.width, this.height) = (x, y, width, height);
        public Vector2 min => new Vector2(x, y);
        public Vector2 max => new Vector2(x + width, y + height);
        public Vector2 center => (min + max) / 2;
        public bool Contains(Vector2 point) => point.x >= x && point.y >= y && point.x < max.x && point.y < max.y;
    }

    public struct Color
    {
        public float r, g, b, a;
        public Color(float r, float g, float b, float a = 1) => (this.r, this.g, this.b, this.a) = (r, g, b, a);
        public static Color white => new Color(1, 1, 1);
    }

    public static class Mathf
    {
        public const float PI = MathF.PI, Rad2Deg = 180 / PI;
        public static float Min(float a, float b) => Math.Min(a, b);
        public static float Max(float a, float b) => Math.Max(a, b);
        public static int Min(int a, int b) => Math.Min(a, b);
        public static int Max(int a, int b) => Math.Max(a, b);
        public static int Clamp(int value, int min, int max) => Math.Clamp(value, min, max);
        public static int CeilToInt(float value) => (int)Math.Ceiling(value);
        public static float Lerp(float a, float b, float t) => a + (b - a) * t;
        public static float Sin(float angle) => MathF.Sin(angle);
        public static float Cos(float angle) => MathF.Cos(angle);
        public static float Atan(float ratio) => MathF.Atan(ratio);
        public static float Pow(float value, float power) => MathF.Pow(value, power);
    }
}
