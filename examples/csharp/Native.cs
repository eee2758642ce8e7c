using System;
using System.Runtime.InteropServices;

namespace Laige
{
    /// <summary>Declares the functions of laige.h. Each name is UTF-8, and ends in a 0.</summary>
    static class Native
    {
        const string Library = "laige";
        const CallingConvention C = CallingConvention.Cdecl;

        [UnmanagedFunctionPointer(C)]
        public delegate void Visit(IntPtr visitor, IntPtr state);

        [DllImport(Library, CallingConvention = C)] public static extern IntPtr laige_box_new(Visit visit, IntPtr state, IntPtr options);
        [DllImport(Library, CallingConvention = C)] public static extern void laige_box_begin(IntPtr box, byte[] input, UIntPtr size);
        [DllImport(Library, CallingConvention = C)] public static extern void laige_box_step(IntPtr box, byte[] name);
        [DllImport(Library, CallingConvention = C)] public static extern ulong laige_box_end(IntPtr box);
        [DllImport(Library, CallingConvention = C)] public static extern void laige_box_rewind(IntPtr box, ulong tick);
        [DllImport(Library, CallingConvention = C)] public static extern IntPtr laige_box_error(IntPtr box);
        [DllImport(Library, CallingConvention = C)] public static extern void laige_box_free(IntPtr box);
        [DllImport(Library, CallingConvention = C)] [return: MarshalAs(UnmanagedType.I1)] public static extern bool laige_box_save(IntPtr box, byte[] path);

        [DllImport(Library, CallingConvention = C)] public static extern void laige_int(IntPtr visitor, byte[] name, long value);
        [DllImport(Library, CallingConvention = C)] public static extern void laige_uint(IntPtr visitor, byte[] name, ulong value);
        [DllImport(Library, CallingConvention = C)] public static extern void laige_bool(IntPtr visitor, byte[] name, [MarshalAs(UnmanagedType.I1)] bool value);
        [DllImport(Library, CallingConvention = C)] public static extern void laige_float(IntPtr visitor, byte[] name, float value);
        [DllImport(Library, CallingConvention = C)] public static extern void laige_double(IntPtr visitor, byte[] name, double value);
        [DllImport(Library, CallingConvention = C)] public static extern void laige_text(IntPtr visitor, byte[] name, byte[] value);
        [DllImport(Library, CallingConvention = C)] public static extern void laige_enter(IntPtr visitor, byte[] name);
        [DllImport(Library, CallingConvention = C)] public static extern void laige_enter_at(IntPtr visitor, byte[] name, long index);
        [DllImport(Library, CallingConvention = C)] public static extern void laige_leave(IntPtr visitor);
    }
}
