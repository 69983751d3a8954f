/* Compiles a compute shader as wgpu's DX12 back end does in a release build, and prints the CPU
 * seconds that it took. If FXC refuses the shader, this prints its errors instead. */

#define COBJMACROS
#include <d3dcompiler.h>
#include <stdio.h>

static double seconds_of(FILETIME time) {
    return (4294967296.0 * time.dwHighDateTime + time.dwLowDateTime) / 1e7;
}

static double cpu_seconds(void) {
    FILETIME created, exited, kernel, user;
    GetProcessTimes(GetCurrentProcess(), &created, &exited, &kernel, &user);
    return seconds_of(kernel) + seconds_of(user);
}

int wmain(int n_arguments, wchar_t **arguments) {
    if (n_arguments != 2) {
        fputs("usage: timer FILE.hlsl\n", stderr);
        return 2;
    }
    ID3DBlob *code = NULL, *errors = NULL;
    double began = cpu_seconds();
    HRESULT outcome = D3DCompileFromFile(arguments[1], NULL, NULL, "main", "cs_5_1",
                                         D3DCOMPILE_ENABLE_STRICTNESS, 0, &code, &errors);
    if (FAILED(outcome)) {
        const char *text = errors ? ID3D10Blob_GetBufferPointer(errors) : "";
        fprintf(stderr, "FXC failed (0x%lx)\n%s", outcome, text);
        return 1;
    }
    printf("%f\n", cpu_seconds() - began);
    return 0;
}
