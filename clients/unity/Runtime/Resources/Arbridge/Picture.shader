// Paints any mesh with the part of the camera's picture that lies in its direction, through a mask.
// The pass has no LightMode, so the built-in pipeline and URP both draw it.
Shader "Hidden/Arbridge/Picture"
{
    Properties
    {
        _MainTex ("Picture", 2D) = "white" {}
        _MaskTex ("Mask", 2D) = "white" {}
        _Color ("Tint", Color) = (1, 1, 1, 1)
        _PictureRect ("Part of the picture", Vector) = (0, 0, 1, 1)
        _Pinhole ("Focal lengths and centre, as shares of the picture", Vector) = (1, 1, 0.5, 0.5)
        _Numerator ("k1, k2, k3", Vector) = (0, 0, 0, 0)
        _Denominator ("k4, k5, k6", Vector) = (0, 0, 0, 0)
        _Tangential ("p2, -p1, reach", Vector) = (0, 0, 0, 0)
        _Stretch ("From the mesh to the real camera: scale", Vector) = (1, 1, 1, 0)
        _Turn ("Then a quaternion", Vector) = (0, 0, 0, 1)
        _Shift ("Then a translation", Vector) = (0, 0, 1, 0)
        _Cutoff ("Least alpha", Float) = 0
        _ZWrite ("Write depth", Float) = 0
    }
    SubShader
    {
        Tags { "Queue" = "Transparent" "RenderType" = "Transparent" "IgnoreProjector" = "True" "DisableBatching" = "True" }
        Blend SrcAlpha OneMinusSrcAlpha, One OneMinusSrcAlpha
        ZWrite [_ZWrite]
        Cull Off

        Pass
        {
            CGPROGRAM
            #pragma vertex vert
            #pragma fragment frag
            #include "UnityCG.cginc"

            sampler2D _MainTex;
            sampler2D _MaskTex;
            half4 _Color;
            float4 _PictureRect, _Pinhole, _Numerator, _Denominator, _Tangential, _Stretch, _Turn, _Shift;
            half _Cutoff;

            struct appdata
            {
                float4 vertex : POSITION;
                UNITY_VERTEX_INPUT_INSTANCE_ID
            };

            struct v2f
            {
                float4 vertex : SV_POSITION;
                float3 place : TEXCOORD0;
                UNITY_VERTEX_OUTPUT_STEREO
            };

            v2f vert(appdata v)
            {
                v2f o;
                UNITY_SETUP_INSTANCE_ID(v);
                UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(o);
                o.vertex = UnityObjectToClipPos(v.vertex);
                float3 p = v.vertex.xyz * _Stretch.xyz;
                o.place = p + 2 * cross(_Turn.xyz, cross(_Turn.xyz, p) + _Turn.w * p) + _Shift.xyz;
                return o;
            }

            half4 frag(v2f i) : SV_Target
            {
                float2 ray = i.place.xy / i.place.z;
                float squared = dot(ray, ray);
                float r2 = min(squared, _Tangential.z);
                float3 powers = float3(r2, r2 * r2, r2 * r2 * r2);
                float radial = (1 + dot(_Numerator.xyz, powers)) / (1 + dot(_Denominator.xyz, powers));
                float2 seen = ray * (radial + 2 * dot(_Tangential.xy, ray)) + _Tangential.xy * squared;
                float2 uv = _Pinhole.zw + _Pinhole.xy * seen;
                float2 within = (uv - _PictureRect.xy) / _PictureRect.zw;
                half3 picture = tex2D(_MainTex, uv).rgb;
                half alpha = _Color.a * tex2D(_MaskTex, within).r;
                clip(0.501 - abs(float4(uv, within) - 0.5));
                clip(alpha - _Cutoff);
                return half4(picture * _Color.rgb, alpha);
            }
            ENDCG
        }
    }
}
